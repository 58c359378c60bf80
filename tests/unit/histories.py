"""Random histories of updates, and which of them may be refused."""

import collections

import hypothesis
from hypothesis import strategies as st

from tests.unit.group import Group, Health, PlanError, Policy

SEEDED = hypothesis.settings(max_examples=80, deadline=None, database=None,
                             derandomize=True,
                             suppress_health_check=list(hypothesis.HealthCheck))

ZONE = st.sampled_from('abcde')
ZONE_LISTS = st.lists(ZONE, min_size=1, max_size=6)
NAMES = st.lists(st.integers(0, 12), max_size=3)
DOMAINS = st.dictionaries(ZONE, st.fixed_dictionaries(
    {'domain': st.lists(st.sampled_from('xy'), max_size=2)}))
SETTINGS = st.dictionaries(ZONE, st.fixed_dictionaries({}, optional={
    'domain': st.lists(st.sampled_from('xy'), max_size=2),
    'count': st.integers(0, 3),
    'properties': st.just({'ip': ['x', 'y']})}), max_size=3)
POLICIES = st.builds(Policy, st.integers(1, 4), st.integers(0, 12),
                     st.just(0), st.booleans(), st.none() | st.integers(1, 3))

RESIZES = {
    'count': st.integers(0, 12),
    'availability_zones': ZONE_LISTS,
    'remove': NAMES,
    'removal_policies_mode': st.sampled_from(['append', 'update']),
    'scale_down_order': st.sampled_from(['highest_index', 'oldest']),
}
DAY_TWO = {
    **RESIZES,
    'zone_settings': SETTINGS,
    'protected_members': NAMES,
    'rebalance': st.sampled_from(['none', 'evacuate', 'even']),
    'min_zones': st.integers(0, 2),
    'member': st.fixed_dictionaries({'image': st.sampled_from('pq')}),
}


def histories(edits):
    failures = st.dictionaries(st.integers(0, 12),
                               st.sampled_from(Health), max_size=2)
    return st.lists(st.tuples(st.fixed_dictionaries({}, optional=edits),
                              failures), min_size=1, max_size=8)


class Facts:
    """What a request means for a group, worked out without the planner."""

    def __init__(self, group, edit=()):
        self.group, self.edit = group, dict(edit)
        self.asked = asked = {**group.properties, **self.edit}
        self.members = group.layout.members
        self.size = asked['count']
        self.listed = set(asked['availability_zones'])
        self.settings = asked.get('zone_settings', {})
        self.counts = {zone: entry['count']
                       for zone, entry in self.settings.items()
                       if zone in self.listed and 'count' in entry}
        self.retired = set(asked.get('remove', ()))
        if asked.get('removal_policies_mode') != 'update':
            self.retired |= group.layout.retired
        self.eligible = [m for m in self.members.values()
                         if m.name not in self.retired]
        self.protected = [m for m in self.eligible
                          if m.name in asked.get('protected_members', ())]
        self.tally = collections.Counter(m.zone for m in self.eligible)
        self.shrinks = len(self.eligible) > self.size

    def counts_contradict_the_size(self):
        total = sum(self.counts.values())
        return total > self.size or (total < self.size
                                     and self.counts.keys() == self.listed)

    def protection_needs_more_room(self):
        held = collections.Counter(m.zone for m in self.protected)
        return (any(held[zone] > count for zone, count in self.counts.items())
                or sum((held | collections.Counter(self.counts)).values())
                > self.size)

    def has_unmatched_entry(self):
        return bool(set(self.asked.get('remove', ())).difference(
            self.members, self.group.layout.retired,
            self.group.properties.get('remove', ())))

    def would_delete_on_a_guess(self):
        if not (self.has_unmatched_entry() and self.shrinks):
            return False
        # Unless zone counts need them, those that are broken go first.
        broken = sum(m.is_broken for m in self.eligible
                     if m not in self.protected and m.zone not in self.counts)
        return len(self.eligible) - self.size > broken

    def grows_into_too_few_zones(self):
        if len(self.eligible) >= self.size:
            return False
        try:
            plan = self.group.plan(**{**self.edit, 'min_zones': 0})
        except PlanError:
            return True
        spanned = {m.zone for m in plan.target.members.values()}
        return len(spanned) < min(self.asked.get('min_zones', 0), self.size)

    def drops_settings_in_use(self):
        return any(
            m.zone not in {*self.listed, *self.settings}
            and m.zone in self.group.layout.customised for m in self.eligible)


# The words of each refusal that a history can meet, and when it is fair.
REFUSALS = {
    'add up to': Facts.counts_contradict_the_size,
    'cannot shrink': Facts.protection_needs_more_room,
    'holds the members that would move': Facts.protection_needs_more_room,
    'no member matches': Facts.would_delete_on_a_guess,
    'min_zones requires': Facts.grows_into_too_few_zones,
    'would lose the properties': Facts.drops_settings_in_use,
}


def check_refusal(error, facts):
    if not any(words in str(error) and is_fair(facts)
               for words, is_fair in REFUSALS.items()):
        raise AssertionError(f'A sound request was refused: {error}')


def set_healths(group, failures):
    for name in failures.keys() & group.names:
        group.set_health(failures[name], name)


def requests(history, **properties):
    """Yield (facts, plan) for each update but those that are fairly refused.

    The plan is applied when the next is asked for.
    """
    group = Group(count=5, availability_zones=list('abc'), **properties)
    for edit, failures in history:
        set_healths(group, failures)
        facts = Facts(group, edit)
        try:
            plan = group.plan(**edit)
        except PlanError as error:
            check_refusal(error, facts)
            continue
        if facts.counts_contradict_the_size():
            raise AssertionError('Contradictory counts were accepted')
        yield facts, plan
        group.properties.update(edit)
        group.apply(plan)


def updates(history, **properties):
    """Yield (group, plan), with the group's properties already edited."""
    for facts, plan in requests(history, **properties):
        facts.group.properties.update(facts.edit)
        yield facts.group, plan
