"""A group without Heat: plans are applied to plain values."""

import collections

from heat_zonegroup import schema
from heat_zonegroup.planning import change, model
from heat_zonegroup.planning.spec import request, values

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
        matches = {entry: frozenset([name]) for entry, name in ids.items()}
        return change.decide(self.ask(**changes),
                             self.observed._replace(matches=matches))

    def update(self, ids=model.EMPTY, **changes):
        plan = self.plan(ids, **changes)
        self.properties.update(changes)
        return self.apply(plan)

    def signal(self, size, **changes):
        return self.apply(change.resize(self.ask(**changes), self.observed,
                                        size))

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
