import testscenarios

from tests.unit import base
from tests.unit.base import case
from tests.unit.group import Cause, Group, Health, leavers

IDS = {'web1': 1, 'id1': 1, 'twin': {0, 2}}


class EntryTest(testscenarios.WithScenarios, base.PlanningTest):
    """A group of four had the earlier entries, and is given the new."""

    earlier = failed = ()
    gone = refusal = None
    scenarios = [
        case('name', remove=[1], count=3, gone=[1]),
        case('name_as_typed', remove=[' 01 ', 2.0], count=2, gone=[1, 2]),
        case('server', remove=['web1'], count=3, gone=[1]),
        case('one_member_thrice',
             remove=['web1', 'id1', 1], count=3, gone=[1]),
        case('same_size', remove=['id1'], count=4, gone=[1]),
        case('ambiguous',
             remove=['twin'], count=3, refusal='"twin" matches members 0, 2'),
        case('typo',
             remove=['wbe1'], count=3, refusal='would delete member 3'),
        case('name_that_nobody_has',
             remove=[9], count=3, refusal='no member matches "9"'),
        case('typo_beside_a_match',
             remove=[1, 'wbe2'], count=2, refusal='no member matches "wbe2"'),
        case('typo_deletes_nobody', remove=['wbe1'], count=4, gone=[]),
        case('typo_but_the_leaver_is_named',
             remove=[1, 'wbe2'], count=3, gone=[1]),
        case('typo_but_the_leaver_is_broken',
             remove=['wbe1'], failed=[2], count=3, gone=[2]),
        case('typo_seen_before',
             earlier=['wbe1'], remove=['wbe1'], count=3, gone=[3]),
        case('entry_seen_before_matches_nobody_later',
             earlier=['web1'], remove=['web1'], count=4, gone=[]),
    ]

    def test_outcome(self):
        group = Group(count=4).update(remove=self.earlier)
        group.set_health(Health.FAILED, *self.failed)
        edit = {'ids': IDS, 'remove': self.remove, 'count': self.count}
        if self.refusal:
            self.assertRefused(self.refusal, group.plan, **edit)
        else:
            self.assertEqual(self.gone, sorted(leavers(group.plan(**edit))))


class MemoryTest(base.PlanningTest):

    def test_reused_server_name_does_not_take_the_successor(self):
        group = Group(count=2).update(ids={'web': 1}, remove=['web'])
        self.assertEqual([0, 2], group.update(ids={'web': 2}).names)

    def test_entry_of_a_failed_update_still_names_its_member(self):
        group = Group(count=3)
        plan = group.plan(ids={'web': 1}, remove=['web'], count=2)
        group.layout = plan.target._replace(members=group.layout.members)
        self.assertEqual({1: Cause.NAMED},
                         leavers(group.plan(remove=['web'], count=2)))

    def test_old_entry_does_not_stop_a_signal(self):
        group = Group(count=3, max_size=5).update(remove=['gone'])
        self.assertEqual([0, 1], group.signal(2).names)
