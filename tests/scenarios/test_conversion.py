"""A group that has no zones becomes one that has, and loses nothing."""

import json

import yaml

from tests.functional.base import attribute, rolling, stock_group, template
from tests.scenarios import nodes
from tools import stacks


class MagnumTest(nodes.NodeScenario):
    """A stock group, written as Magnum writes its nodes."""

    def member_file(self):
        given = {key: {'get_param': key} for key in
                 ('name', 'availability_zone', 'user_data', 'flavor', 'image')}
        return json.dumps(template(
            {'port': {'type': 'OS::Neutron::Port', 'properties': {
                'network': self.network.id}},
             'server': {'type': 'OS::Nova::Server', 'properties': {
                 **given, 'networks': [{'port': {'get_resource': 'port'}}]}}},
            {'ip': {'get_attr': ['port', 'fixed_ips', 0, 'ip_address']},
             'OS::stack_id': {'get_resource': 'server'}},
            parameters={key: {'type': 'string', 'default': ''}
                        for key in given}))

    def by_name(self):
        return {server.name.removeprefix(self.prefix): server
                for server in self.servers()}

    def addresses(self):
        return {name: server.networks[self.network.name]
                for name, server in self.by_name().items()}

    def assertUpdateDestroys(self, ids):
        before = self.ids()
        self.update()
        self.assertEqual(ids, before - self.ids())
        self.assertEqual(self.addresses()['0'],
                         [self.stack.outputs()['first']])

    def test_group_changes_type_spreads_shrinks_and_rolls(self):
        member = {'name': f'{self.prefix}%index%', 'availability_zone': ''}
        self.example = {
            'template': stock_group(
                3, {'type': 'minion.yaml', 'properties': member}, remove=[],
                policy=rolling(max_batch_size=1),
                outputs={'first': attribute('resource.0.ip')}),
            'files': {'minion.yaml': self.member_file()}}
        group = self.example['template']['resources']['group']
        given = group['properties']
        self.start()

        group['type'] = stacks.ZONED_GROUP
        self.assertUpdateDestroys(set())

        stand = [nodes.zone_of(server) for server in self.servers()]
        zones = sorted(self.zones, key=stand.count, reverse=True)[:3]
        del member['availability_zone']
        given.update(count=5, availability_zones=zones)
        self.assertUpdateDestroys(set())
        self.assertEqual(set(zones), set(map(nodes.zone_of, self.servers())))

        unwanted = self.by_name()['1'].id
        given.update(count=4, removal_policies=[{'resource_list': [unwanted]}])
        self.assertUpdateDestroys({unwanted})

        def places():
            return self.addresses(), {name: nodes.zone_of(server) for
                                      name, server in self.by_name().items()}

        before = places()
        member['user_data'] = 'new'
        self.assertUpdateDestroys(self.ids())
        self.assertEqual(before, places())


class ZoneParameterTest(nodes.NodeScenario):

    def test_member_file_gains_a_zone_parameter(self):
        self.load_nodes(2)
        group = self.resources['nodes']
        zones = group['properties'].pop('availability_zones')
        zoned = dict(self.example['files'])
        [(path, text)] = zoned.items()
        member = yaml.safe_load(text)
        member['parameters']['availability_zone']['default'] = ''
        zoned[path] = yaml.safe_dump(member)
        del member['parameters']['availability_zone']
        for resource in member['resources'].values():
            resource['properties'].pop('availability_zone', None)
        self.example['files'][path] = yaml.safe_dump(member)
        self.start()
        before = self.nodes()

        self.example['files'] = zoned
        group['properties']['availability_zones'] = zones
        self.update()
        self.assertEqual(before, self.nodes())
