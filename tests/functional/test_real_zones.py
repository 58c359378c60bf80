"""A server counts in the zone where it stands, if it was given none."""

import json

from tests.functional import base, health
from tests.functional.base import group, node, server, stock_group
from tests.functional.test_moves import LOSES_VOLUME, zoned_volume_files


class ZonelessTest(health.HealthTest):

    def zones(self):
        return self.stack.outputs()['zones']

    def test_gains_its_zone_only_when_it_is_replaced(self):
        for make in server, node:
            self.cloud.set_default_zone('az2')
            self.create(stock_group(2, make()))
            self.cloud.set_default_zone('az4')
            self.update(group(2, member=make(image='new')))
            self.assertPlaced('0: 1:')
            self.assertEqual([], self.destroyed())
            self.lose('0')
            self.update(health.repairing(2, member=make(image='new')))
            self.assertPlaced('0:az2 1:')
            self.update(group(2, member=make(image='new', user_data='new')))
            self.assertPlaced('0:az2 1:az2')
            self.assertEqual([], self.destroyed('volume'))

    def test_gains_no_zone_at_the_cost_of_a_volume(self):
        files = zoned_volume_files()
        self.create(stock_group(2, node()), files=files)
        self.update(group(2, member=node(user_data='new')), files=files)
        self.assertPlaced('0: 1:')
        self.assertRefused(LOSES_VOLUME, self.update, group(
            2, member=node(user_data='new'), rebalance='even'), files=files)
        self.assertEqual([], self.destroyed('volume'))

    def test_gains_its_zone_if_the_boot_volume_goes_anyway(self):
        booted = {'block_device_mapping_v2': [{
            'volume_id': 'disk', 'boot_index': 1,
            'delete_on_termination': True}]}
        self.create(stock_group(2, server(**booted)))
        self.update(group(2, member=server(**booted)))
        self.lose('0')
        self.update(health.repairing(2, member=server(**booted)))
        self.assertPlaced('0:az1 1:')
        self.update(group(2, member=server(user_data='new', **booted)))
        self.assertPlaced('0:az1 1:az1')

    def test_gains_its_zone_if_the_volume_goes_anyway(self):
        self.create(stock_group(1, node()), files=zoned_volume_files())
        member = json.loads(zoned_volume_files()['node.yaml'])
        member['resources']['volume']['properties']['image'] = 'new'
        self.update(group(1, member=node(user_data='new')),
                    files={'node.yaml': json.dumps(member)})
        self.assertPlaced('0:az1')

    def test_rebalance_moves_the_fewest(self):
        self.create(stock_group(3))
        self.cloud.set_standing_zone(self.ids()['0'], 'az3')
        self.update(group(3, rebalance='even'))
        self.assertPlaced('0: 1: 2:az2')
        self.assertEqual({'0': 'az3', '1': 'az1', '2': 'az2'}, self.zones())
        self.update(group(3, rebalance='even'))
        self.assertEqual(['2'], self.destroyed())

    def test_cell_that_is_down_is_no_zone_to_evacuate(self):
        self.create(stock_group(2))
        self.set_status('0', 'UNKNOWN')
        self.update(group(2, rebalance='evacuate'))
        self.assertEqual([], self.destroyed())
        self.set_status('0', 'ACTIVE')
        self.update(group(2, rebalance='evacuate'))
        self.assertEqual({'0': 'az1', '1': 'az1'}, self.zones())

    def test_rebalance_moves_nobody_on_half_an_answer(self):
        self.create(stock_group(4))
        for name, zone in ('2', 'az2'), ('3', 'az3'):
            self.cloud.set_standing_zone(self.ids()[name], zone)
            self.set_status(name, 'UNKNOWN')
        self.update(group(4, rebalance='even'))
        self.assertEqual([], self.destroyed())

    def test_template_that_does_not_pass_the_zone_on(self):
        files = base.node_files(availability_zone='')
        self.create(group(2, member=node()), files=files)
        self.assertEqual({'0': 'az1', '1': 'az1'}, self.zones())
        self.assertEvent('member 1 in az1, not in az2; the member does not '
                         'pass its zone on')
        self.update(group(2, member=node(), rebalance='even'), files=files)
        self.assertEqual([], self.destroyed())
        self.update(group(2, member=node()))
        self.assertPlaced('0:az1 1:az2')
        self.assertEqual({'0': 'az1', '1': 'az2'}, self.zones())

    def test_server_moved_out_of_its_zone_is_reported_and_kept(self):
        self.create(health.repairing(2))
        self.cloud.set_standing_zone(self.ids()['1'], 'az4')
        self.update(health.repairing(2, rebalance='evacuate'))
        self.assertEvent('Nova has the server of member 1 in az4, not in az2')
        self.assertEqual([], self.destroyed())
