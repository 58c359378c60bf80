import testscenarios

from tests.unit import base
from tests.unit.group import Cause, Group, Health, leavers

IDS = {'web1': 1, 'id1': 1, 'twin': {0, 2}}


class EntryTest(testscenarios.WithScenarios, base.PlanningTest):
    """A group of four had the earlier entries, and is given the new."""

    earlier = failed = ()
    gone = refusal = None
    scenarios = [
        ('name', dict(remove=[1], count=3, gone=[1])),
        ('name_as_typed', dict(remove=[' 01 ', 2.0], count=2, gone=[1, 2])),
        ('server', dict(remove=['web1'], count=3, gone=[1])),
        ('one_member_thrice', dict(
            remove=['web1', 'id1', 1], count=3, gone=[1])),
        ('same_size', dict(remove=['id1'], count=4, gone=[1])),
        ('ambiguous', dict(
            remove=['twin'], count=3, refusal='"twin" matches members 0, 2')),
        ('typo', dict(
            remove=['wbe1'], count=3, refusal='would delete member 3')),
        ('name_that_nobody_has', dict(
            remove=[9], count=3, refusal='no member matches "9"')),
        ('typo_beside_a_match', dict(
            remove=[1, 'wbe2'], count=2, refusal='no member matches "wbe2"')),
        ('typo_deletes_nobody', dict(remove=['wbe1'], count=4, gone=[])),
        ('typo_but_the_leaver_is_named', dict(
            remove=[1, 'wbe2'], count=3, gone=[1])),
        ('typo_but_the_leaver_is_broken', dict(
            remove=['wbe1'], failed=[2], count=3, gone=[2])),
        ('typo_seen_before', dict(
            earlier=['wbe1'], remove=['wbe1'], count=3, gone=[3])),
        ('entry_seen_before_matches_nobody_later', dict(
            earlier=['web1'], remove=['web1'], count=4, gone=[])),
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
