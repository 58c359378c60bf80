"""Random histories of file edits, canaries and held members."""

import hypothesis
from hypothesis import strategies as st
import testtools

from heat_zonegroup.planning import change, model, stages
from heat_zonegroup.planning.spec import limits
from tests.unit.group import Group, Health, moved, steps_taken
from tests.unit.histories import (
    NAMES,
    POLICIES,
    SEEDED,
    ZONE_LISTS,
    histories,
    set_healths,
)

HISTORIES = histories({
    'count': st.integers(0, 8),
    'availability_zones': ZONE_LISTS,
    'rebalance': st.sampled_from(['none', 'evacuate', 'even']),
    'member': st.fixed_dictionaries({'image': st.sampled_from('pq')}),
    'file': st.sampled_from('xyz'),
    'max_updated': st.none() | st.integers(0, 6),
    'held_members': NAMES})
LIMITS = 'max_updated', 'held_members'


class File(model.Surroundings):
    """One file, which every member reaches."""

    def __init__(self, text):
        self.text = text

    def revision(self, name, definition):
        return model.Revision({**definition, 'type': self.text},
                              {'node.yaml': self.text})


class FileGroup(Group):
    """Applies a plan stage by stage, and so knows each member's own file."""

    def __init__(self, **properties):
        self.files = {}
        super().__init__(**{
            'count': 5, 'availability_zones': list('abc'), 'file': 'x',
            'member': {'image': 'p'}, 'max_updated': None, 'held_members': [],
            **properties})

    @property
    def observed(self):
        return super().observed._replace(surroundings=self.files)

    def ask(self, **changes):
        asked = {**self.properties, **changes}
        return super().ask(**changes)._replace(
            surroundings=File(asked['file']),
            spread_limits=limits.parse({key: asked[key] for key in LIMITS}))

    def apply(self, plan, policy=None):
        *_, last = stages.of(plan, steps_taken(plan, policy))
        super().apply(plan)
        self.definitions = last.definitions
        self.layout = self.layout._replace(waiting=last.layout.waiting)
        self.files = {name: last.left_behind.get(name, last.surroundings)
                      for name in last.definitions}
        return self

    @property
    def revisions(self):
        return {name: (self.files[name].text, image)
                for name, image in self.held('image').items()}

    @property
    def behind(self):
        current = self.properties['file'], self.properties['member']['image']
        return {name for name, revision in self.revisions.items()
                if revision != current}

    @property
    def texts(self):
        return ''.join(self.files[name].text for name in self.names)


def updates(history, policy=None):
    """Yield (group, plan, the built survivors' revisions before the plan)."""
    group = FileGroup()
    for edit, failures in history:
        set_healths(group, failures)
        group.properties.update(edit)
        plan = group.plan()
        before = {name: revision for name, revision in group.revisions.items()
                  if name in plan.target.members
                  and plan.current.members[name].health is not Health.UNBUILT}
        yield group.apply(plan, policy), plan, before


def changed(group, before):
    return {name for name in before if group.revisions[name] != before[name]}


class PromiseTest(testtools.TestCase):

    @SEEDED
    @hypothesis.given(HISTORIES, st.none() | POLICIES)
    def test_limits_are_kept(self, history, policy):
        for group, _, before in updates(history, policy):
            limit, held = map(group.properties.get, LIMITS)
            rolled = changed(group, before)
            self.assertEqual(set(), rolled & {*held, *group.behind})
            self.assertLessEqual(group.behind, before.keys())
            self.assertEqual(group.behind, group.layout.waiting)
            if limit is not None:
                self.assertLessEqual(len(rolled), limit)

    @SEEDED
    @hypothesis.given(HISTORIES)
    def test_only_a_limit_leaves_a_member_behind(self, history):
        for group, _, _ in updates(history):
            limit, held = map(group.properties.get, LIMITS)
            if group.behind.difference(held):
                self.assertLessEqual(limit,
                                     len(group.names) - len(group.behind))

    @SEEDED
    @hypothesis.given(HISTORIES)
    def test_repeating_an_update_changes_nothing(self, history):
        for group, _, _ in updates(history):
            self.assertEqual({}, group.plan().redefined)

    @SEEDED
    @hypothesis.given(HISTORIES, POLICIES)
    def test_steps_visit_only_members_with_a_cause(self, history, policy):
        for group, plan, before in updates(history, policy):
            visited = {name for step in plan.steps(policy)
                       for name in step.visited}
            self.assertEqual(
                before.keys() & {*changed(group, before), *moved(plan),
                                 *plan.repairs()}, visited & before.keys())

    @SEEDED
    @hypothesis.given(HISTORIES, st.integers(0, 9))
    def test_signal_keeps_every_survivors_revision(self, history, size):
        for group, _, _ in updates(history):
            before = group.revisions
            group.set_health(Health.MARKED, *group.names[::2])
            group.signal(size, max_size=9)
            kept = {name: before[name] for name in before.keys() & group.names}
            self.assertEqual(set(), changed(group, kept))
            self.assertLessEqual(group.behind, kept.keys())

    @SEEDED
    @hypothesis.given(HISTORIES, st.integers(0, 6))
    def test_rollback_restores_every_revision(self, history, limit):
        *_, (group, _, _) = updates(history)
        asked, before, revisions = group.ask(), group.observed, group.revisions
        group.apply(group.plan(file='bad', max_updated=limit, held_members=[],
                               count=4))
        group.apply(change.roll_back(asked, group.observed, before.layout,
                                     before))
        self.assertEqual(revisions, group.revisions)


class GoingBackTest(testtools.TestCase):

    def test_the_limit_lets_the_canaries_return(self):
        group = FileGroup().update(file='y', max_updated=2)
        self.assertEqual('xxxyy', group.texts)
        self.assertEqual('xxxxx', group.update(file='x').texts)

    def test_the_same_canary_tries_the_next_revision(self):
        group = FileGroup().update(file='y', max_updated=1, held_members=[4])
        group.update(file='z', held_members=[])
        self.assertEqual('xxxzx', group.texts)

    def test_going_back_part_of_the_way_fills_the_limit(self):
        group = FileGroup().update(file='y', max_updated=2)
        self.assertEqual('xxxyz', group.update(file='z', max_updated=1).texts)
        self.assertEqual('xxyyy', group.update(file='y', max_updated=3).texts)
