import hypothesis
from hypothesis import strategies as st
import testscenarios

from tests.unit import base
from tests.unit.base import case
from tests.unit.group import Cause, Group, Health, leavers, moved
from tests.unit.histories import SEEDED, ZONE, ZONE_LISTS


def counts(**zones):
    return {'availability_zones': list(zones), 'zone_settings': {
        zone: {'count': count} for zone, count in zones.items()}}


class WhoLeavesTest(testscenarios.WithScenarios, base.PlanningTest):
    """Members 0, 1, ... stand in the placed zones; a and b are listed."""

    failed = temporary = ()
    scenarios = [
        case('fullest_zone',
             placed='aab', edit={'count': 2}, gone={1: Cause.SHRINK_FULLEST}),
        case('unlisted_before_fullest',
             placed='xaa', edit={'count': 2}, gone={0: Cause.SHRINK_UNLISTED}),
        case('failed_before_unlisted',
             placed='abx', failed=[0], edit={'count': 2},
             gone={0: Cause.SHRINK_NOT_WORKING}),
        case('entry_gone_before_failed',
             placed='aba', failed=[2],
             edit={'count': 2, 'member': {'ip': {1: 'y', 2: 'z'}}},
             gone={0: Cause.SHRINK_ENTRY_GONE}),
        case('temporary_before_failed',
             placed='aba', failed=[2], temporary=[1], edit={'count': 2},
             gone={1: Cause.TEMPORARY}),
        case('named_before_all',
             placed='aba', failed=[2], edit={'count': 2, 'remove': [1]},
             gone={1: Cause.NAMED}),
        case('below_start_index',
             placed='ab', edit={'start_index': 1},
             gone={0: Cause.BELOW_START_INDEX}),
        case('read_by_name_outlasts_the_zone_rules',
             placed='xab', edit={'count': 2, 'read_by_name': [0]},
             gone={2: Cause.SHRINK_FULLEST}),
        case('read_by_name_leaves_when_nobody_else_can',
             placed='ab', edit={'count': 1, 'read_by_name': [0],
                                'protected_members': [1]},
             gone={0: Cause.SHRINK_FULLEST}),
        case('protected_stays_though_failed',
             placed='ab', failed=[0],
             edit={'count': 1, 'protected_members': [0]},
             gone={1: Cause.SHRINK_FULLEST}),
        case('no_zones_listed',
             placed='ab', edit={'count': 1, 'availability_zones': []},
             gone={1: Cause.SHRINK_ORDER}),
        case('zone_count_falls',
             placed='abab', edit={'count': None, **counts(a=1, b=2)},
             gone={2: Cause.SHRINK_ZONE_COUNT}),
        case('zone_count_of_0',
             placed='ab', edit={'count': None, **counts(a=0, b=1)},
             gone={0: Cause.SHRINK_ZONE_COUNT}),
        case('counted_zone_is_unlisted',
             placed='abab', edit={'count': None, **counts(a=2)}, gone={}),
        case('unlisted_zone_has_a_count_of_0',
             placed='ab', edit={'count': None, **counts(a=1, b=0),
                                'availability_zones': ['a']},
             gone={1: Cause.SHRINK_ZONE_COUNT}),
        case('one_zone_is_unlisted_as_another_shrinks',
             placed='abab', failed=[1], edit={'count': None, **counts(a=1)},
             gone={2: Cause.SHRINK_ZONE_COUNT}),
    ]

    def test_leavers_and_causes(self):
        group = Group.of(self.placed, availability_zones=['a', 'b'])
        group.set_health(Health.FAILED, *self.failed)
        plan = group.alter(*self.temporary, temporary=True).plan(**self.edit)
        self.assertEqual(self.gone, leavers(plan))
        self.assertEqual(set(), moved(plan))


class LeftoverTemporaryTest(base.PlanningTest):

    def test_protected_one_that_stays_is_passed_over_for_a_move(self):
        group = Group.of('aa', availability_zones=['a', 'b'], rebalance='even',
                         protected_members=[1]).alter(1, temporary=True)
        self.assertEqual('ba', group.update().placed)


class OrderTest(base.PlanningTest):

    TIERS = ('temporary', 'entry gone', 'failed', 'unlisted', 'plain',
             'read by name')

    @SEEDED
    @hypothesis.given(st.lists(st.tuples(st.sampled_from(TIERS), ZONE),
                               min_size=1, max_size=10),
                      ZONE_LISTS, st.data())
    def test_nobody_leaves_before_an_earlier_tier(self, members, zones, data):
        def tier(wanted):
            return [name for name, (kind, _) in enumerate(members)
                    if kind == wanted]

        group = Group.of(
            ['x' if kind == 'unlisted' else zone for kind, zone in members],
            availability_zones=[*zones, *'abcde'],
            read_by_name=tier('read by name'))
        group.alter(*tier('temporary'), temporary=True)
        group.set_health(Health.FAILED, *tier('failed'))
        ips = {n: f'ip{n}' for n in group.names if n not in tier('entry gone')}
        size = data.draw(st.integers(0, len(ips) - len(tier('temporary'))))
        gone = leavers(group.plan(count=size, member={'ip': ips}))

        ranks = [self.TIERS.index(kind) for kind, _ in members]
        self.assertEqual(sorted(ranks)[:len(members) - size],
                         sorted(ranks[name] for name in gone))
