"""Whatever touches a member has a cause that is true, and an event says it."""

import collections
import re

import hypothesis
from hypothesis import strategies as st
import testtools

from tests.unit.group import Cause, Health, events, leavers, moved, steps_taken
from tests.unit.histories import DAY_TWO, POLICIES, SEEDED, histories, requests


def true_causes(facts, plan, name):
    """Return the causes that could be given for what happens to a member."""
    member, after = facts.members[name], plan.target.members.get(name)
    zone, counts = member.zone, facts.counts
    unlisted = zone not in facts.listed
    above_count = zone in counts and facts.tally[zone] > counts[zone]
    rebalance = facts.asked.get('rebalance', 'none')
    if after is None:
        surplus = facts.shrinks and member in facts.eligible and (
            member not in facts.protected)
        truth = {
            Cause.NAMED: name in facts.retired,
            Cause.SHRINK_NOT_WORKING: surplus and member.is_broken,
            Cause.SHRINK_STOPPED: surplus and member.health is Health.STOPPED,
            Cause.SHRINK_UNLISTED: surplus and unlisted,
            Cause.SHRINK_ZONE_COUNT: surplus and above_count,
            Cause.SHRINK_FULLEST: (surplus and not unlisted
                                   and zone not in counts)}
    elif after.zone != zone:
        truth = {
            Cause.MOVE_UNLISTED: unlisted and (
                rebalance != 'none'
                or member.health in (Health.UNBUILT, Health.MARKED)),
            Cause.MOVE_ZONE_COUNT: above_count or any(
                facts.tally[z] < count for z, count in counts.items()),
            Cause.MOVE_BALANCE: rebalance == 'even'}
    else:
        truth = {
            Cause.BROKEN: member.is_broken,
            Cause.REDEFINED: (plan.definition(after)
                              != facts.group.definitions[name])}
    return [cause for cause, is_true in truth.items() if is_true]


def names_in(message):
    spans = re.search(r'members? ([\d, -]+)', message)[1]
    return {name for low, high in re.findall(r'(\d+)(?:-(\d+))?', spans)
            for name in range(int(low), int(high or low) + 1)}


class CauseTest(testtools.TestCase):

    @SEEDED
    @hypothesis.given(histories(DAY_TWO), st.none() | POLICIES)
    def test_cause_is_true_and_its_event_states_it(self, history, policy):
        for facts, plan in requests(history):
            said = collections.defaultdict(str)
            touched = set()
            for step in steps_taken(plan, policy):
                touched.update(step.removed, (m.name for m in step.members))
                for message in events(plan, step):
                    for name in names_in(message):
                        said[name] += message
            self.assertEqual(touched & facts.members.keys(), set(plan.causes))
            for name, cause in plan.causes.items():
                self.assertIn(cause, true_causes(facts, plan, name))
                if cause is Cause.BROKEN:
                    self.assertIn(facts.members[name].health.value, said[name])
                elif cause is Cause.REDEFINED:
                    old = facts.group.definitions[name].get('properties', {})
                    new = plan.redefined[name]['properties']
                    for key, _ in old.items() ^ new.items():
                        self.assertRegex(said[name], rf'{key}.* changed\)')
                else:
                    self.assertIn(f'({cause.value})', said[name])

    @SEEDED
    @hypothesis.given(histories(DAY_TWO))
    def test_no_more_leave_than_the_request_states(self, history):
        for facts, plan in requests(history):
            unnamed = leavers(plan).keys() - facts.retired
            self.assertEqual(max(len(facts.eligible) - facts.size, 0),
                             len(unnamed))
            if facts.has_unmatched_entry():
                self.assertEqual(
                    [], [n for n in unnamed if facts.members[n].healthy])

    @SEEDED
    @hypothesis.given(histories(DAY_TWO))
    def test_protected_member_never_moves_once_built(self, history):
        for facts, plan in requests(history, protected_members=[0, 1, 2]):
            built = {m.name for m in facts.protected
                     if m.health is not Health.UNBUILT}
            self.assertEqual(set(), built & {*moved(plan), *leavers(plan)})
