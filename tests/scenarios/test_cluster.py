"""Nodes with ports and volumes, judged by Nova, Neutron and Cinder."""

from heatclient import exc

from tests.functional.base import group
from tests.scenarios import base, nodes
from tools import stacks

LOSES_VOLUME = 'would delete the volume of resource'


class NineNodeTest(nodes.NodeScenario):

    subnets = {f'db-az{zone}': f'10.0.{zone}.0/24' for zone in (1, 2, 3)}

    def test_nodes_keep_their_addresses_and_volumes(self):
        self.given = self.load('stateful_cluster', 'db')
        self.given['availability_zones'] = self.zones[:3]
        self.given['resource_def']['properties']['volume_size'] = 1
        settings = self.given['zone_settings'].values()
        for each in settings:
            properties = each['properties']
            properties['subnet'] = self.prefix + properties['subnet']
        self.given['zone_settings'] = dict(zip(self.zones, settings))

        self.start()
        self.assertEqual(
            {f'db-{zone}-{host}': (zone, f'10.0.{subnet}.1{host}')
             for subnet, zone in enumerate(self.zones[:3], 1)
             for host in (1, 2, 3)},
            {name: (node.zone, node.address)
             for name, node in self.nodes().items()})
        for volume in self.volumes():
            self.assertIn(f'-{volume.availability_zone}-', volume.name)

        self.roll_an_edit_of_the_member_file()
        self.repair_a_node()
        self.replace_a_node_by_name()
        self.ask_for_a_move()

    def roll_an_edit_of_the_member_file(self):
        def rolled_one_at_a_time():
            detached = [volume.name for volume in self.volumes()
                        if volume.status != 'in-use']
            self.assertLessEqual(len(detached), 1, detached)
            return self.is_updated()

        before = self.nodes()
        nodes.edit_member(self.example, lambda resources: resources[
            'server']['properties'].update(user_data='new'))
        self.update(expect=None)
        stacks.wait_until(rolled_one_at_a_time, base.TIMEOUT)
        self.assertNewServers(before, before)
        self.assertEqual(
            [zone for zone in self.zones[:3] for _ in range(3)],
            [nodes.zone_of(server) for server
             in sorted(self.servers(), key=lambda server: server.created)])

    def repair_a_node(self):
        before = self.nodes()
        self.stack.nested('db', '5').mark_unhealthy('server')
        self.update()
        self.assertNewServers([f'db-{self.zones[1]}-2'], before)

    def replace_a_node_by_name(self):
        name = f'db-{self.zones[2]}-1'
        before = self.nodes()
        self.given['removal_policies'] = [
            {'resource_list': [self.prefix + name]}]
        self.update()
        after = self.nodes()
        old, new = before.pop(name), after.pop(name)
        self.assertEqual(before, after)
        self.assertEqual((old.zone, old.address), (new.zone, new.address))
        self.assertNotEqual(old.server, new.server)
        self.assertNotEqual(old.volume, new.volume)

    def ask_for_a_move(self):
        before = self.nodes()
        first, _, last = self.given['zone_settings'].values()
        first['count'], last['count'] = 4, 2
        first['properties']['address'].append('10.0.1.14')
        self.assertIn(LOSES_VOLUME, str(
            self.assertRaises(exc.HTTPBadRequest, self.update)))
        self.assertEqual(before, self.nodes())


class FailedReplacementTest(nodes.NodeScenario):
    """A replacement is given up, after Heat has taken ports or addresses."""

    def test_node_gets_its_port_back_with_the_old_template(self):
        full = self.needs('ZONEGROUP_FULL_ZONE')
        self.load_nodes(1)
        self.start()
        before, files = self.nodes(), dict(self.example['files'])
        nodes.edit_member(self.example, lambda resources: resources[
            'server']['properties'].update(availability_zone=full))
        self.assertIn('No valid host', self.update(expect='UPDATE_FAILED'))
        self.example['files'] = files
        self.update()
        self.assertEqual(before, self.nodes())

    def test_server_is_on_its_network_after_a_rollback(self):
        def placed(zone):
            return group(1, [zone], self.server(
                networks=[{'network': self.network.id}]), rebalance='evacuate')

        self.create(placed(self.zones[0]))
        before = self.ids()
        self.stack.update(placed(self.needs('ZONEGROUP_FULL_ZONE')),
                          disable_rollback=False, expect='ROLLBACK_COMPLETE')
        [server] = self.servers()
        self.assertEqual(before, {server.id})
        self.assertEqual([self.network.id], [
            interface.net_id for interface in server.interface_list()])

    def test_server_gets_its_port_back_from_a_successor_that_was_built(self):
        port = self.cloud.network.create_port(network_id=self.network.id)
        self.addCleanup(self.cloud.network.delete_port, port)

        def holder():
            return self.cloud.network.get_port(port.id).device_id

        # A move, as Nova's fake driver never frees a deleted server's port.
        def placed(zone):
            return group(1, [zone], self.server(networks=[{'port': port.id}]),
                         rebalance='evacuate')

        self.create(placed(self.zones[0]))
        old = holder()
        self.stack.update(placed(self.zones[1]), expect=None, environment={
            'resource_registry': {'resources': {
                'group': {'0': {'hooks': 'post-create'}}}}})
        stacks.wait_until(lambda: holder() not in ('', old), base.TIMEOUT)
        self.stack.update(placed(self.zones[0]))
        self.assertEqual(({old}, old), (self.ids(), holder()))

    def test_port_gets_its_address_back_with_the_old_template(self):
        other = self.cloud.network.create_network(name=f'{self.prefix}other')
        self.addCleanup(self.cloud.network.delete_network, other)
        self.load_nodes(1)
        self.start()
        before, files = self.nodes(), dict(self.example['files'])
        nodes.edit_member(self.example, lambda resources: resources[
            'port']['properties'].update(network=other.id))
        self.update(expect='UPDATE_FAILED')
        self.example['files'] = files
        self.update()
        self.assertEqual(before, self.nodes())


class MoveTest(nodes.NodeScenario):

    def test_retained_volume_outlives_a_move(self):
        given = self.load_nodes(1)
        nodes.edit_member(self.example, lambda resources: resources[
            'volume'].update(deletion_policy='Retain'))
        self.addCleanup(self.delete_volumes)
        self.start()
        old = self.nodes()['0']

        given.update(availability_zones=[self.zones[1]], rebalance='evacuate')
        self.update()
        self.assertSpread((0, 1))
        volumes = {volume.availability_zone: volume
                   for volume in self.volumes()}
        kept, new = volumes[self.zones[0]], volumes[self.zones[1]]
        self.assertEqual((old.volume, 'available'), (kept.id, kept.status))
        self.assertEqual(
            self.ids(), {each['server_id'] for each in new.attachments})

    def test_volume_in_a_zone_of_cinders_own_follows_its_server(self):
        storage = self.needs('ZONEGROUP_STORAGE_ZONE')
        given = self.load_nodes(1)
        given['availability_zones'] = [self.zones[3]]
        self.assertIn(f"Availability zone '{self.zones[3]}' is invalid",
                      self.start(expect='CREATE_FAILED'))

        given['resource_def']['properties']['volume_zone'] = storage
        self.update()
        old = self.nodes()['0']
        self.assertEqual(self.zones[3], old.zone)

        given.update(availability_zones=[self.zones[0]], rebalance='evacuate')
        self.update()
        self.assertNewServers(['0'], {'0': old._replace(zone=self.zones[0])})
        self.assertEqual([storage], [volume.availability_zone
                                     for volume in self.volumes()])

    def test_volume_is_not_lost_to_a_zone_from_an_attribute(self):
        def look_up(zone):
            def edit(resources):
                resources['zone'] = {'type': 'OS::Heat::Value',
                                     'properties': {'value': zone}}
                resources['volume']['properties']['availability_zone'] = {
                    'get_attr': ['zone', 'value']}
            nodes.edit_member(self.example, edit)

        self.load_nodes(1)
        self.start()
        before = self.nodes()
        look_up(self.zones[1])
        self.assertIn('would delete its volume',
                      self.update(expect='UPDATE_FAILED'))
        self.assertEqual(before, self.nodes())
        look_up(self.zones[0])
        self.update()
        self.assertEqual(before, self.nodes())

    def delete_volumes(self):
        for volume in self.volumes():
            self.cloud.block_storage.delete_volume(volume)
