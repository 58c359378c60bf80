from heat_zonegroup.planning import change, model
from tests.unit import base
from tests.unit.group import Group, ask

ABC = ['a', 'b', 'c']


class FreshGroupTest(base.PlanningTest):

    def test_is_round_robin_from_start_index(self):
        group = Group(count=4, start_index=1, availability_zones=ABC)
        self.assertEqual({1: 'a', 2: 'b', 3: 'c', 4: 'a'}, group.zones)

    def test_repeated_zone_is_a_weight(self):
        self.assertEqual('abaaba',
                         Group(count=6, availability_zones=list('aba')).placed)

    def test_zone_names_are_tidied(self):
        group = Group(count=3, availability_zones=[' a ', '', 7, None, 'b\n'])
        self.assertEqual('a7b', group.placed)

    def test_without_zones_members_have_none(self):
        self.assertEqual('--', Group(count=2).placed)

    def test_skips_retired_names_and_stays_balanced(self):
        group = Group(count=3, availability_zones=ABC, remove=[1])
        self.assertEqual({0: 'a', 2: 'c', 3: 'b'}, group.zones)

    def test_count_defaults_to_one(self):
        self.assertEqual([0], Group(availability_zones=ABC).names)


class GrowthTest(base.PlanningTest):

    def test_new_zone_catches_up_and_nobody_moves(self):
        group = Group(count=4, availability_zones=['a', 'b'])
        self.assertEqual('ababcca',
                         group.update(count=7, availability_zones=ABC).placed)

    def test_takes_the_lowest_free_name(self):
        group = Group(count=4, availability_zones=ABC)
        group.set_health(model.Health.FAILED, 1).update(count=3)
        self.assertEqual([0, 2, 3], group.names)
        self.assertEqual('abcab', group.update(count=5).placed)

    def test_lowering_start_index_frees_names_but_removes_nobody(self):
        group = Group(count=2, start_index=5).update(start_index=4, count=4)
        self.assertEqual([4, 5, 6, 7], group.names)

    def test_raising_start_index_replaces_those_below(self):
        self.assertEqual([2, 3, 4], Group(count=3).update(start_index=2).names)

    def test_emptied_zone_list_leaves_members_their_zones(self):
        group = Group(count=2, availability_zones=ABC, rebalance='even')
        group.update(count=3, availability_zones=[])
        self.assertEqual('ab-', group.placed)

    def test_min_zones_refuses_only_additions(self):
        group = Group(count=3, availability_zones=['a'])
        self.assertEqual('aa', group.update(count=2, min_zones=2).placed)
        self.assertRefused('1 of the 2 zones', group.update, count=3)
        group.update(count=3, availability_zones=ABC)
        self.assertEqual('aac', group.placed)

    def test_min_zones_is_capped_by_the_count(self):
        group = Group(count=1, availability_zones=ABC, min_zones=3)
        self.assertEqual('a', group.placed)


class ScaleDownTest(base.PlanningTest):

    def test_takes_from_the_fullest_zone(self):
        group = Group.of('aaabc', availability_zones=ABC)
        self.assertEqual([0, 3, 4], group.update(count=3).names)

    def test_oldest_goes_by_when_members_joined(self):
        group = Group(count=2, availability_zones=['a', 'b']).update(count=4)
        group.update(count=3, scale_down_order=' Oldest ')
        self.assertEqual([0, 2, 3], group.names)
        self.assertEqual([2, 3], group.update(count=2).names)

    def test_order_of_the_tiers(self):
        names = {name: f'n{name}' for name in range(7)}
        group = Group.of('aaxaaaa', availability_zones=['a'])
        group.alter(0, temporary=True).set_health(model.Health.FAILED, 3)
        del names[1]
        group.properties['member'] = {'name': names}
        left = [sorted(set(range(7)) - set(
            group.plan(count=count, remove=[4]).target.members))
            for count in (4, 3, 2, 1)]
        self.assertEqual([[0, 1, 4], [0, 1, 3, 4], [0, 1, 2, 3, 4],
                          [0, 1, 2, 3, 4, 6]], left)

    def test_leftover_temporary_member_is_kept_if_the_count_has_room(self):
        group = Group(count=3).alter(2, temporary=True).update()
        self.assertFalse(group.layout.members[2].temporary)

    def test_protected_member_is_passed_over(self):
        group = Group(count=3, protected_members=[' 2', ''])
        self.assertEqual([2], group.update(count=1).names)
        self.assertRefused('protected_members holds member 2',
                           group.update, count=0)
        self.assertRefused('protected_members holds member 2',
                           group.update, start_index=3)
        self.assertEqual([], group.update(count=0, remove=[2]).names)


class RemovalPolicyTest(base.PlanningTest):

    def test_name_is_retired_before_any_member_has_it(self):
        group = Group(count=2, remove=['2']).update(count=3)
        self.assertEqual([0, 1, 3], group.names)

    def test_id_stays_bound_to_its_first_match(self):
        group = Group(count=3, removal_policies_mode='update')
        group.update({'10.0.0.5': 1}, remove=['10.0.0.5'])
        group.update({'10.0.0.5': 3})
        self.assertEqual([0, 2, 3], group.names)

    def test_number_is_a_name_first_and_then_an_id(self):
        ids = {'1000': 0, '1': 2}
        group = Group(count=4).update(ids, count=2, remove=[1000, 1])
        self.assertEqual([2, 3], group.names)
        self.assertEqual([2, 3], group.update(ids).names)

    def test_only_update_mode_frees_names(self):
        group = Group(count=2).update(remove=[0]).update(remove=[], count=3)
        self.assertEqual([1, 2, 3], group.names)
        group.update(removal_policies_mode='update')
        self.assertEqual([1, 2, 3], group.names)
        self.assertEqual([0, 1, 2, 3], group.update(count=4).names)


class TiedToZoneTest(base.PlanningTest):

    def test_who_is_freed_from_an_unlisted_zone(self):
        for health, zone in ((model.Health.HEALTHY, 'x'),
                             (model.Health.FAILED, 'x'),
                             (model.Health.UNBUILT, 'b'),
                             (model.Health.MARKED, 'b')):
            group = Group.of('ax', availability_zones=['a', 'b'])
            group.set_health(health, 1)
            self.assertEqual(zone, group.update().zones[1])

    def test_nobody_is_freed_from_a_listed_zone(self):
        for health in model.Health:
            group = Group.of('aa', availability_zones=ABC)
            self.assertEqual('aa', group.set_health(health, 1).update().placed)

    def test_failed_zone_gives_up_only_its_unbuilt_members(self):
        group = Group(count=6, availability_zones=ABC, rebalance='even')
        group.set_health(model.Health.UNBUILT, 4)
        asked = ask(**group.properties).after_failure_in(frozenset('b'))
        group.apply(change.decide(asked, group.observed))
        self.assertEqual('abcacc', group.placed)


class RebalanceTest(base.PlanningTest):

    def test_evacuate_moves_only_strays(self):
        group = Group.of('aaax', availability_zones=ABC, rebalance='evacuate')
        self.assertEqual('aaab', group.update().placed)

    def test_even_also_restores_balance(self):
        group = Group.of('aaax', availability_zones=ABC, rebalance='even')
        self.assertEqual('aacb', group.update().placed)

    def test_even_lets_new_members_do_the_balancing(self):
        group = Group.of('aa', availability_zones=ABC, rebalance='even')
        self.assertEqual('aacb', group.update(count=4).placed)

    def test_protected_and_zoneless_members_never_move(self):
        group = Group.of(['x', None, 'x'], availability_zones=ABC,
                         rebalance='even', protected_members=[0])
        self.assertEqual('x-c', group.update().placed)

    def test_unavailable_zone_keeps_its_members_and_gets_no_more(self):
        nova = {'r-b': True, 'r-a': True, 'other': True}
        group = Group(count=4, discover_zones=['r-*'], nova_zones=nova,
                      rebalance='even')
        group.update(count=6, nova_zones={**nova, 'r-a': False})
        self.assertEqual(['r-a', 'r-b', 'r-a', 'r-b', 'r-b', 'r-b'],
                         list(group.zones.values()))
        self.assertRefused('No zone can take member 6', group.update, count=7,
                           nova_zones={'r-a': False, 'r-b': False})


class ZoneSettingsTest(base.PlanningTest):

    def test_counts_are_exact_and_the_rest_spread(self):
        group = Group(count=7, availability_zones=ABC,
                      zone_settings={' a ': {'count': '1'}})
        self.assertEqual({'a': 1, 'b': 3, 'c': 3}, group.spread)
        self.assertEqual({'a': 1, 'b': 1}, group.update(count=2).spread)

    def test_counts_alone_give_the_size(self):
        group = Group(availability_zones=['a', 'b'],
                      zone_settings={'a': {'count': 2}, 'b': {'count': 2}})
        self.assertEqual('abab', group.placed)
        group.update(zone_settings={'a': {'count': 1}, 'b': {'count': 2}})
        self.assertEqual({0: 'a', 1: 'b', 3: 'b'}, group.zones)

    def test_shifting_a_count_moves_one_member(self):
        group = Group(count=4, availability_zones=['a', 'b'])
        group.update(zone_settings={'a': {'count': 3}})
        self.assertEqual('abaa', group.placed)
        self.assertRefused('protected_members', group.update,
                           protected_members=[1],
                           zone_settings={'a': {'count': 4}})

    def test_outer_domains_balance_first(self):
        group = Group(count=8, availability_zones=ABC, zone_settings={
            'a': {'domain': ['east']}, 'b': {'domain': 'east'},
            'c': {'domain': ['west']}})
        self.assertEqual({'a': 2, 'b': 2, 'c': 4}, group.spread)
        group.update(count=4)
        self.assertEqual({'a': 1, 'b': 1, 'c': 2}, group.spread)

    def test_zone_index_is_kept_and_the_lowest_free_is_reused(self):
        group = Group(count=6, start_index=1, availability_zones=['a', 'b'],
                      member={'name': '%zone%%zone_index%'})
        group.update(remove=[1])
        self.assertEqual(['b1', 'a2', 'b2', 'a3', 'b3', 'a1'],
                         group.values('name'))


class ZoneMapTest(base.PlanningTest):

    def test_keys_are_the_members(self):
        group = Group(member={'availability_zone': {'1': 'a', 5: 'b', 3: 'a'}})
        group.update(member={'availability_zone': {3: 'a', 5: 'b', 9: 'c'}})
        self.assertEqual({3: 'a', 5: 'b', 9: 'c'}, group.zones)
        self.assertEqual([3, 9], group.update(remove=[5]).names)

    def test_editing_a_pin_moves_that_member(self):
        group = Group(member={'availability_zone': {0: 'a', 1: 'b'}})
        moved = {'availability_zone': {0: 'c', 1: 'b'}}
        self.assertRefused('protected_members', group.update, member=moved,
                           protected_members=[0])
        self.assertEqual([0], list(group.plan(member=moved).redefined))

    def test_with_a_count_it_only_pins(self):
        group = Group(count=1, member={'availability_zone': {0: 'a', 1: 'b'}})
        self.assertEqual('ab', group.update(count=2).placed)
        self.assertRefused('no entry for member 2', group.update, count=3)

    def test_fixed_zone_is_remembered_when_a_list_takes_its_place(self):
        group = Group(count=2, member={'availability_zone': 'x'})
        plan = group.plan(member={}, availability_zones=ABC, count=3)
        self.assertEqual({}, plan.redefined)
        self.assertEqual('xxc', group.apply(plan).placed)


class CountLeftOutTest(base.PlanningTest):

    def test_zone_without_a_count_is_refused(self):
        group = Group(availability_zones=['a', 'b'],
                      zone_settings={'a': {'count': 2}, 'b': {'count': 2}})
        self.assertRefused('Give one to c', group.update,
                           availability_zones=['a', 'c'])
        self.assertRefused('Give one to b', group.update,
                           zone_settings={'a': {'count': 2}})

    def test_group_keeps_its_size_when_nothing_gives_one_any_more(self):
        counted = Group(availability_zones=['a'],
                        zone_settings={'a': {'count': 3}})
        mapped = Group(member={'availability_zone': dict(enumerate('aaa'))})
        for group in (counted.update(zone_settings={}),
                      mapped.update(member={}, availability_zones=['b']),
                      Group(min_size=3).update(min_size=1),
                      Group(min_size=3).update(min_size=0),
                      Group(count=3).update(count=None, max_size=9)):
            self.assertEqual([0, 1, 2], group.names)

    def test_bounds_still_clamp_it(self):
        group = Group(min_size=3).update(min_size=0, max_size=2)
        self.assertEqual([0, 1], group.names)

    def test_dropping_count_keeps_the_size(self):
        for size in 0, 3:
            group = Group(count=size).update(count=None)
            self.assertEqual(size, len(group.names))

    def test_leaver_kept_as_cover_does_not_add_to_the_size(self):
        group = Group(min_size=3, max_size=9)
        leaver = group.layout.members[0]
        group.update(remove=[0])
        group.layout = group.layout._replace(
            members={0: leaver, **group.layout.members})
        self.assertEqual([1, 2, 3], group.update().names)


class SignalledSizeTest(base.PlanningTest):

    def setUp(self):
        super().setUp()
        self.group = Group(count=2, max_size=9).signal(5)

    def test_lasts_until_count_changes(self):
        self.assertEqual(5, len(self.group.update(index_width=2).names))
        self.assertEqual(3, len(self.group.update(count=3).names))
        self.assertEqual(2, len(self.group.update(count=2).names))

    def test_new_bounds_clamp_it_for_good(self):
        self.assertEqual(4, len(self.group.update(max_size=4).names))
        self.assertEqual(4, len(self.group.update(max_size=9).names))
