"""Servers that are deleted, stopped or broken behind Heat's back."""

import openstack

from tests.functional.base import attribute, group
from tests.scenarios import base, nodes
from tools import stacks
from tools.cloud import engines, layout


class Mishaps:

    def named(self, name):
        [server] = [server for server in self.servers()
                    if server.name == f'{self.prefix}{name}']
        return server

    def delete_server(self, name):
        server = self.named(name)
        server.delete()
        stacks.wait_until(lambda: server.id not in self.ids(), base.TIMEOUT)

    def stop_server(self, name):
        self.named(name).stop()
        stacks.wait_until(lambda: self.named(name).status == 'SHUTOFF',
                          base.TIMEOUT)

    def break_server(self, name):
        if not engines.available():
            self.skipTest('Only an admin can put a server in ERROR')
        # On the loopback cloud, every user has the same password.
        with openstack.connect(username=layout.ADMIN_USER,
                               project_name=layout.ADMIN_USER) as admin:
            admin.compute.reset_server_state(self.named(name).id, 'error')
        self.assertEqual('ERROR', self.named(name).status)


class ServerHealthTest(Mishaps, base.Scenario):

    def test_shrink_takes_the_dead_and_the_stopped(self):
        def sized(count):
            return group(count, self.zones[:3], self.server())

        self.create(sized(6))
        healthy = {self.named(name).id for name in (3, 4, 5)}
        self.delete_server(0)
        self.stop_server(1)
        self.break_server(2)
        stopped = self.named(1).id
        self.stack.update(sized(4))
        self.assertEqual(healthy | {stopped}, self.ids())
        self.stack.update(sized(3))
        self.assertEqual(healthy, self.ids())

    def test_zoneless_servers_count_where_they_stand(self):
        self.create(group(2, None, self.server()))
        stand = [nodes.zone_of(self.named(name)) for name in (0, 1)]
        # In this order, round-robin alone would add to the zones in use.
        zones = sorted(self.zones, key=stand.count)
        each = max(map(stand.count, zones))
        self.assertDestroys(0, group(
            each * len(zones), zones, self.server(),
            outputs={'details': attribute('member_details')}))
        self.assertSpread([each] * len(zones))
        details = self.stack.outputs()['details']
        self.assertEqual(stand, [details[name]['zone'] for name in '01'])


class NodeHealthTest(Mishaps, nodes.NodeScenario):

    def test_auto_repair_keeps_name_zone_port_and_volume(self):
        self.load_nodes(4)['auto_repair'] = True
        self.resources['repair'] = {
            'type': 'OS::Heat::ScalingPolicy', 'properties': {
                'auto_scaling_group_id': {'get_resource': 'nodes'},
                'adjustment_type': 'change_in_capacity',
                'scaling_adjustment': 0}}
        self.example['template']['outputs']['repair_url'] = {
            'value': {'get_attr': ['repair', 'alarm_url']}}
        self.start()
        before = self.nodes()
        self.stop_server(0)

        self.delete_server(1)
        self.break_server(2)
        self.update()
        before = self.assertNewServers('12', before)

        self.delete_server(2)
        self.break_server(3)
        self.assertEqual(['Repaired members 2-3'], stacks.wait_until(
            self.call_webhook('repair_url'), base.TIMEOUT))
        self.assertNewServers('23', before)
        self.assertEqual(['SHUTOFF', 'ACTIVE', 'ACTIVE', 'ACTIVE'],
                         [self.named(name).status for name in range(4)])

    def test_failed_check_rebuilds_the_deleted_but_not_the_stopped(self):
        self.load_nodes(3)
        self.start()
        before = self.nodes()
        self.stop_server(0)
        self.delete_server(1)
        self.heat.actions.check(self.stack.path)
        stacks.wait_until(
            lambda: self.stack.show().stack_status == 'CHECK_FAILED',
            base.TIMEOUT)
        self.update()
        self.assertNewServers('1', before)
        self.assertEqual('SHUTOFF', self.named(0).status)
