from tests.functional.base import attribute, group, rolling, stock_group
from tests.scenarios import base
from tools import stacks
from tools.cloud import engines


class ZoneEditTest(base.Scenario):

    def six(self, order, count=6, **properties):
        zones = [self.zones[position] for position in order]
        return group(count, zones, self.server(), **properties)

    def test_no_edit_destroys_a_server_by_default(self):
        self.create(self.six((0, 1, 2)))
        self.assertSpread((2, 2, 2))
        for order in (0, 1, 2, 3), (1, 0, 2), (1, 2, 0), (0, 1):
            self.assertDestroys(0, self.six(order))
        self.assertSpread((2, 2, 2))
        self.assertDestroys(2, self.six((0, 1, 2), 4, remove=[0, 3]))
        self.assertDestroys(0, self.six((0, 1, 2)))
        self.assertSpread((2, 2, 2))

    def test_rebalance_destroys_only_those_that_must_move(self):
        self.create(self.six((0, 1, 2)))
        for order, moves, spread in (((1, 0, 2), 0, (2, 2, 2)),
                                     ((1, 2, 0), 0, (2, 2, 2)),
                                     ((0, 1), 2, (3, 3)),
                                     ((0, 1, 2), 2, (2, 2, 2)),
                                     ((0, 1, 2, 3), 1, (2, 2, 1, 1))):
            self.assertDestroys(moves, self.six(order, rebalance='even'))
            self.assertSpread(spread)


class DeadZoneTest(base.Scenario):

    def check_with_and_without_failover(self, dead, error):
        zones = [self.zones[0], dead, self.zones[1]]
        self.create(group(4, zones, self.server(), zone_failover=True))
        self.assertSpread((2, 2))

        before = self.ids()
        self.assertIn(error, self.stack.update(group(5, zones, self.server()),
                                               expect='UPDATE_FAILED'))
        self.stack.update(group(5, zones, self.server(), zone_failover=True))
        self.assertSpread((2, 3))
        self.assertLess(before, self.ids())

    def test_full_zone(self):
        self.check_with_and_without_failover(
            self.needs('ZONEGROUP_FULL_ZONE'), 'No valid host')

    def test_disabled_zone(self):
        self.check_with_and_without_failover(
            self.needs('ZONEGROUP_DISABLED_ZONE'), 'is not available')


class NovaZoneTest(base.Scenario):

    def test_unknown_zone_then_discovery(self):
        reason = self.create(
            group(2, [self.zones[0], 'nowhere'], self.server()),
            expect='CREATE_FAILED')
        self.assertIn('no availability zone named nowhere', reason)
        self.assertIn(self.zones[1], reason)
        self.assertEqual([], self.servers())

        patterns = [*self.zones[:2], self.needs('ZONEGROUP_DISABLED_ZONE')]
        self.stack.update(
            group(4, None, self.server(), discover_zones=patterns))
        self.assertSpread((2, 2))


class TypeChangeTest(base.Scenario):

    def test_stock_group_keeps_its_servers(self):
        self.create(
            stock_group(2, self.server(availability_zone=self.zones[0])))
        self.assertDestroys(0, group(4, self.zones[:2], self.server()))
        self.assertSpread((2, 2))


class SignalTest(base.Scenario):

    def test_webhooks_scale_both_ways_and_together_add_one_member(self):
        policies = {
            name: {'type': 'OS::Heat::ScalingPolicy', 'properties': {
                'auto_scaling_group_id': {'get_resource': 'group'},
                'adjustment_type': 'exact_capacity',
                'scaling_adjustment': size}}
            for name, size in (('up', 3), ('down', 1))}
        webhooks = {name: {'get_attr': [name, 'alarm_url']}
                    for name in policies}
        self.create(group(2, self.zones[:3], self.server(), max_size=4,
                          beside=policies,
                          outputs={'ids': attribute('refs'), **webhooks}))
        urls = self.stack.outputs()
        for name, spread in ('up', (1, 1, 1)), ('down', (1,)):
            # The engines take turns at the signals, so both get some.
            for _ in range(4):
                self.session.post(urls[name], authenticated=False)
            stacks.wait_until(lambda name=name: self.stack.events(name)[2:],
                              base.TIMEOUT)
            self.assertSpread(spread)
            self.assertEqual(self.ids(), set(self.stack.outputs()['ids']))


class EngineLossTest(base.Scenario):

    exclusive = True

    def test_rollout_is_finished_by_the_other_engine(self):
        if not engines.available():
            self.skipTest("This cloud's engines are not ours to kill")
        self.create(group(3, self.zones[:3], self.server()))
        old = self.ids()
        rollout = group(3, self.zones[:3], self.server(user_data='new'),
                        policy=rolling(pause_time=3))
        self.stack.update(rollout, expect=None)
        stacks.wait_until(lambda: len(old & self.ids()) == 2, base.TIMEOUT)
        first = self.ids() - old
        stacks.wait_until(lambda: self.ids() - old - first, base.TIMEOUT)
        self.addCleanup(engines.start,
                        engines.kill_holder(self.stack.id, 'group'))

        self.stack.update(rollout)
        self.assertSpread((1, 1, 1))
        self.assertEqual(set(), old & self.ids())
        self.assertLess(first, self.ids())
