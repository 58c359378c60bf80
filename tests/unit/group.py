"""A group without Heat: plans are applied to plain values."""

import collections

from heat_zonegroup import schema
from heat_zonegroup.planning import change, model, report, rollout
from heat_zonegroup.planning.spec import request, text, values

Cause, Health, PlanError = model.Cause, model.Health, model.PlanError
Policy = rollout.Policy

SERVER = values.MemberSchema(
    properties=frozenset({'availability_zone', 'name', 'image', 'flavor',
                          'ip', 'networks', 'metadata'}),
    scalars=frozenset({'availability_zone', 'name', 'image', 'flavor', 'ip'}),
    functions=frozenset({'Fn::Select'}))


def all_properties(member=None, remove=(), **properties):
    defaults = {key: value.default for key, value in schema.PROPERTIES.items()}
    return {**defaults, 'count': None,
            'removal_policies': [{'resource_list': list(remove)}],
            'resource_def': {'type': 'Server', 'properties': member,
                             'metadata': None},
            **properties}


def ask(member_schema=SERVER, nova_zones=model.EMPTY, occupied=(),
        read_by_name=(), **properties):
    return request.parse(all_properties(**properties), member_schema,
                         nova_zones, occupied)._replace(
        read_by_name=frozenset(read_by_name))


def typed(entries):
    """Return the list that a comma_delimited_list makes of some text."""
    return text.Typed(entries.split(','))


def leavers(plan):
    """Return the cause for each member that a plan deletes."""
    return {name: plan.causes[name] for name in plan.current.members
            if name not in plan.target.members}


def moved(plan):
    return {m.name for m in plan.arrivals() if m.name in plan.current.members}


def steps_taken(plan, policy):
    """Return the steps of an update that has a rolling_update, or None."""
    return plan.steps(policy if policy and plan.is_rollout(policy)
                      else rollout.AT_ONCE)


def events(plan, step):
    return list(report.step(plan, step, 1, 1))


def replan(plan, layout):
    """Return the plan that the same request makes of another layout."""
    return change.decide(plan.asked, plan.observed._replace(layout=layout))


class Group:
    """Remembers its properties, so that an update names only the changes."""

    def __init__(self, **properties):
        self.properties = {}
        self.layout = model.Layout()
        self.definitions = {}
        self.last_properties = {}
        if properties:
            self.update(**properties)

    @classmethod
    def of(cls, zones, **properties):
        """Return a group whose members 0, 1, ... are in the given zones."""
        group = cls(member={'availability_zone': dict(enumerate(zones))})
        group.properties = {'member': {}, 'count': len(zones), **properties}
        return group

    @property
    def observed(self):
        return model.Observed(self.layout, self.definitions,
                              last_properties=self.last_properties)

    def ask(self, **changes):
        return ask(occupied=set(self.zones.values()) - {None},
                   **{**self.properties, **changes})

    def plan(self, ids=model.EMPTY, **changes):
        """ids gives the member, or set of them, that each entry matches."""
        matches = {entry: frozenset(name if isinstance(name, set) else [name])
                   for entry, name in ids.items()}
        return change.decide(self.ask(**changes),
                             self.observed._replace(matches=matches))

    def update(self, ids=model.EMPTY, **changes):
        plan = self.plan(ids, **changes)
        self.properties.update(changes)
        return self.apply(plan)

    def plan_signal(self, size, **changes):
        return change.resize(self.ask(**changes), self.observed, size)

    def signal(self, size, **changes):
        return self.apply(self.plan_signal(size, **changes))

    def plan_failover(self, failed):
        return change.decide(self.ask().after_failure_in(frozenset(failed)),
                             self.observed)

    def apply(self, plan):
        members = plan.target.members
        self.definitions = {n: plan.definition(m) for n, m in members.items()}
        self.layout = plan.target
        self.last_properties = all_properties(**self.properties)
        self.set_health(model.Health.HEALTHY, *members)
        return self

    def set_health(self, health, *names):
        return self.alter(*names, health=health)

    def alter(self, *names, **fields):
        members = dict(self.layout.members)
        members.update((n, members[n]._replace(**fields)) for n in names)
        self.layout = self.layout._replace(members=members)
        return self

    @property
    def names(self):
        return list(self.layout.members)

    @property
    def zones(self):
        return {n: m.zone for n, m in self.layout.members.items()}

    @property
    def placed(self):
        """The members' one-letter zones in order of name, such as 'aba'."""
        return ''.join(zone or '-' for zone in self.zones.values())

    @property
    def spread(self):
        return collections.Counter(self.zones.values())

    def values(self, key):
        return [d['properties'].get(key) for d in self.definitions.values()]

    def held(self, key):
        return dict(zip(self.definitions, self.values(key)))
