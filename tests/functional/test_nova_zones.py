from tests.functional import base
from tests.functional.base import group, node, server


class NovaZoneTest(base.SandboxTest):

    def test_unknown_zone_is_refused_before_any_server_is_made(self):
        self.create(group(1, ['az1', 'az22']), expect=None)
        self.assertIn('no availability zone named az22. Its zones are: '
                      'az1, az2, az3, az4', self.stack.wait('CREATE_FAILED'))
        self.assertEqual([], self.cloud.history(self.stack.id))

    def test_discovery_lists_once_and_respects_unavailable_zones(self):
        def discovering(count):
            return group(count, None, discover_zones=['az[123]'],
                         rebalance='even',
                         policy={'batch_create': {'max_batch_size': 1}})

        listings = self.cloud.listings()
        self.create(discovering(3))
        self.assertEqual(listings + 1, self.cloud.listings())
        self.cloud.set_zone('az1', 'disabled')
        self.update(discovering(5))
        self.assertEqual(listings + 2, self.cloud.listings())
        self.assertPlaced('0:az1 1:az2 2:az3 3:az2 4:az3')

    def test_failed_discovery_changes_nothing(self):
        self.create(group(2, None, discover_zones='*'))
        self.assertIn('matches none of the zones', self.update(
            group(1, None, discover_zones='rack*'), expect='UPDATE_FAILED'))
        for zone in self.cloud.zones():
            self.cloud.set_zone(zone, None)
        self.assertIn('could not be listed', self.update(
            group(1, None, discover_zones='*'), expect='UPDATE_FAILED'))
        self.assertPlaced('0:az1 1:az2')

    def test_zone_lost_for_good(self):
        self.create(group(4))
        self.cloud.set_zone('az1', None)
        self.update(group(5))
        self.update(group(5, ['az2', 'az3'], rebalance='evacuate'))
        self.assertPlaced('0:az3 1:az2 2:az3 3:az3 4:az2')
        self.assertEqual(['0', '3'], self.destroyed())

    def test_discovered_zone_that_nova_omits_loses_nobody(self):
        def discovering(count):
            return group(count, None, discover_zones='az[123]',
                         rebalance='evacuate')

        self.create(discovering(3))
        self.cloud.set_zone('az1', None)
        self.update(discovering(4))
        self.assertPlaced('0:az1 1:az2 2:az3 3:az2')
        self.update(discovering(3))
        self.assertEqual(['3'], self.destroyed())

    def test_disabled_zone_is_refused_before_any_change(self):
        self.cloud.set_zone('az2', 'disabled')
        self.assertIn('az2 is not available in Nova', self.create(
            group(2), expect=None).wait('CREATE_FAILED'))
        self.assertEqual([], self.cloud.history(self.stack.id))
        self.create(group(1))
        self.assertIn('az2 is not available in Nova', self.update(
            group(2, remove=[0]), expect='UPDATE_FAILED'))
        self.assertPlaced('0:az1')

    def test_zone_may_name_a_host(self):
        self.create(group(2, ['az1:host1', 'az2:host2:node2']))
        self.assertPlaced('0:az1:host1 1:az2:host2:node2')

    def test_default_zone_is_discovered_only_by_its_own_name(self):
        self.cloud.set_zone('nova', 'up')
        self.create(group(5, None, discover_zones='*'))
        self.assertPlaced('0:az1 1:az2 2:az3 3:az4 4:az1')
        self.create(group(2, None, discover_zones=['az1', 'nova']))
        self.assertPlaced('0:az1 1:nova')

    def test_members_in_the_default_zone_are_not_evacuated_by_a_pattern(self):
        self.cloud.set_zone('nova', 'up')
        self.create(group(2, ['nova']))
        self.update(group(3, None, discover_zones='*', rebalance='even'))
        self.assertPlaced('0:nova 1:nova 2:az3')


class FailoverTest(base.SandboxTest):

    def test_on_create_and_growth_and_nobody_moves_back(self):
        self.cloud.set_zone('az2', 'full')
        self.create(group(3, zone_failover=True))
        self.assertPlaced('0:az1 1:az3 2:az3')
        self.assertEvent('could not create member 1 in az2')
        self.assertEvent('member 1 to az3 from az2 (zone_failover)')

        self.cloud.set_zone('az1', 'disabled')
        self.update(group(5, zone_failover=True))
        self.cloud.reset_zones()
        self.update(group(5, zone_failover=True))
        self.assertPlaced('0:az1 1:az3 2:az3 3:az3 4:az3')
        self.assertEqual([], self.destroyed())

    def test_goes_round_a_listed_zone_that_nova_omits(self):
        self.create(group(3, zone_failover=True, rebalance='evacuate'))
        self.cloud.set_zone('az1', None)
        self.update(group(4, zone_failover=True, rebalance='evacuate'))
        self.assertPlaced('0:az1 1:az2 2:az3 3:az2')
        self.assertEqual(4, len(self.cloud.history(self.stack.id)))

    def test_protected_member_that_was_never_built_fails_over(self):
        self.cloud.set_zone('az1', 'full')
        self.create(group(1, zone_failover=True, protected_members=[0]))
        self.assertPlaced('0:az2')

    def test_template_member_tries_one_zone_after_another(self):
        self.cloud.set_zone('az1', 'full')
        self.cloud.set_zone('az2', 'full')
        self.create(group(1, member=node(), zone_failover=True))
        self.assertEqual(base.ZONES, [
            server.zone for server in self.cloud.history(self.stack.id)])
        self.assertPlaced('0:az3')

    def test_later_batches_avoid_the_failed_zone(self):
        self.cloud.set_zone('az1', 'full')
        self.create(group(4, ['az1', 'az2'], zone_failover=True,
                          policy={'batch_create': {'max_batch_size': 1}}))
        self.assertPlaced('0:az2 1:az2 2:az2 3:az2')
        self.assertEqual(5, len(self.cloud.history(self.stack.id)))

    def test_when_every_zone_fails_the_members_error_shows(self):
        self.create(group(1, member=server(image='broken'),
                          zone_failover=True), expect=None)
        self.assertIn('No valid host', self.stack.wait('CREATE_FAILED'))
        self.assertEqual(3, len(self.cloud.history(self.stack.id)))
        self.update(group(1))
        self.assertPlaced('0:az3')

    def test_min_zones_stops_it(self):
        self.cloud.set_zone('az2', 'full')
        self.create(group(2, ['az1', 'az2'], zone_failover=True, min_zones=2),
                    expect='CREATE_FAILED')
        self.assertEvent('gives up: The group would span 1 of the 2 zones')

    def test_replacement_of_a_built_member_does_not_fail_over(self):
        self.create(group(2, zone_failover=True))
        self.cloud.set_zone('az2', 'full')
        self.update(group(2, member=server(user_data='new'),
                          zone_failover=True), expect='UPDATE_FAILED')
        self.assertNotIn('az3', [server.zone for server
                                 in self.cloud.history(self.stack.id)])

    def test_is_off_by_default(self):
        self.cloud.set_zone('az2', 'full')
        self.create(group(2), expect='CREATE_FAILED')
        self.update(group(2, ['az1', 'az3']))
        self.assertPlaced('0:az1 1:az3')
