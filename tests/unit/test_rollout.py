from heat_zonegroup.planning import model, report, rollout
from tests.unit import base
from tests.unit.group import Group

ABC = ['a', 'b', 'c']
NEW = {'image': 'new'}


def sketch(plan, **policy):
    """Write steps as text: '2a' gets its definition in zone a, '-2' goes."""
    steps = plan.steps(rollout.Policy(**policy) if policy else rollout.AT_ONCE)
    return [' '.join([*(f'{m.name}{m.zone or ""}' for m in step.members),
                      *(f'-{name}' for name in step.removed)])
            for step in steps]


def half_replaced(plan, name):
    names = frozenset([name])
    return plan._replace(
        observed=plan.observed._replace(untidy=names, half_replaced=names))


class StepsTest(base.PlanningTest):

    def test_nothing_to_do_is_still_one_step(self):
        self.assertEqual([''], sketch(Group(count=2).plan()))

    def test_without_a_policy_only_moves_wait_their_turn(self):
        group = Group.of('axx', availability_zones=ABC, rebalance='evacuate')
        self.assertEqual(['3a 0a', '2c', '1b'],
                         sketch(group.plan(count=4, member=NEW)))

    def test_new_members_come_first_then_the_highest_names(self):
        plan = Group(count=3).plan(count=4, member=NEW)
        self.assertEqual(['3', '2 1', '0'], sketch(plan, max_batch_size=2))

    def test_temporary_member_stands_in_the_zone_of_the_batch(self):
        plan = Group(count=3, availability_zones=ABC).plan(member=NEW)
        self.assertEqual(['3c', '2c', '1b', '0a', '-3'],
                         sketch(plan, min_in_service=3))

    def test_leaver_gives_cover_in_place_of_a_temporary_member(self):
        plan = Group(count=4).plan(count=2, member=NEW)
        self.assertEqual(['1 -3', '0', '-2'], sketch(plan, min_in_service=2))

    def test_interrupted_batch_is_repaired_first_under_its_old_cover(self):
        group = Group(count=4).alter(3, temporary=True)
        group.set_health(model.Health.FAILED, 0)
        self.assertEqual(
            ['0', '2', '1', '-3'],
            sketch(group.plan(count=3, member=NEW), min_in_service=3))

    def test_member_that_was_left_half_replaced_goes_first(self):
        plan = half_replaced(Group(count=4).plan(member=NEW), 1)
        self.assertEqual(['1', '3 2', '0'], sketch(plan, max_batch_size=2))

    def test_half_replaced_member_is_reconnected_before_others_go_down(self):
        plan = half_replaced(
            Group(count=3, member={'image': ['a', 'a', 'b']}).plan(
                member={'image': ['a', 'a', 'a']}), 1)
        self.assertEqual([{1}, {2}], [
            step.visited
            for step in plan.steps(rollout.Policy(min_in_service=2))])

    def test_zone_by_zone(self):
        plan = Group(count=5, availability_zones=['a', 'b']).plan(member=NEW)
        self.assertEqual(['4a 2a', '0a', '3b 1b'],
                         sketch(plan, max_batch_size=2, zone_by_zone=True))

    def test_leaver_frees_its_address_before_a_new_member_takes_it(self):
        group = Group(count=2, availability_zones=['a'], zone_settings={
            'a': {'properties': {'ip': ['x', 'y']}}})
        self.assertEqual(['-0', '2a'], sketch(group.plan(remove=[0])))

    def test_map_must_cover_the_temporary_members(self):
        ips = {0: 'x', 1: 'y'}
        plan = Group(count=2, member={'ip': ips}).plan(
            member={'ip': ips, **NEW})
        self.assertRefused('member 2, which min_in_service needs',
                           sketch, plan, min_in_service=2)


class ReportTest(base.PlanningTest):

    def test_each_step_says_who_where_and_why(self):
        plan = Group.of('ax', availability_zones=['a', 'b']).plan(
            member=NEW, rebalance='evacuate')
        steps = plan.steps(rollout.Policy(min_in_service=2))
        self.assertEqual([
            'Batch 1 of 4: add temporary member 2 in b (for min_in_service)',
            'Batch 2 of 4: move member 1 to b from x (zone no longer listed)',
            'Batch 3 of 4: update member 0 in a (image changed)',
            'Batch 4 of 4: remove temporary member 2 '
            '(no longer needed for min_in_service)',
        ], [message for number, step in enumerate(steps, 1)
            for message in report.step(plan, step, number, len(steps))])

    def test_notices(self):
        plan = Group.of('xxaxx', availability_zones=ABC).plan(remove=['gone'])
        self.assertEqual([
            'Leaving members 0-1, 3-4 in x, which the zones no longer '
            'include; "rebalance: evacuate" would move them',
            'Ignoring 1 of the new entries in removal_policies, which match '
            'no member',
        ], list(report.notices(plan)))
