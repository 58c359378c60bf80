"""Scenarios whose members have ports and volumes, on their own network."""

import collections
import os

import openstack
import yaml

from tests.functional import shared
from tests.scenarios import base
from tools import stacks

_OUTCOMES = 'Scaled', 'Scaling failed', 'Repaired', 'Signal ignored'

Node = collections.namedtuple('Node', 'server zone port address volume')


def zone_of(server):
    return getattr(server, 'OS-EXT-AZ:availability_zone')


def edit_member(example, edit):
    """Change the resources of an example's one member file."""
    [(path, text)] = example['files'].items()
    member = yaml.safe_load(text)
    edit(member['resources'])
    example['files'][path] = yaml.safe_dump(member)


class NodeScenario(base.Scenario):

    subnets = {'subnet': '10.0.0.0/24'}

    def setUp(self):
        super().setUp()
        self.cloud = openstack.connect()
        self.addCleanup(self.cloud.close)
        self.network = self.cloud.network.create_network(
            name=f'{self.prefix}network')
        self.addCleanup(self.cloud.network.delete_network, self.network)
        for name, cidr in self.subnets.items():
            self.cloud.network.create_subnet(
                name=self.prefix + name, network_id=self.network.id,
                cidr=cidr, ip_version=4)
        self.defaults = {'flavor': os.environ['ZONEGROUP_FLAVOR'],
                         'image': os.environ['ZONEGROUP_IMAGE'],
                         'network': self.network.name,
                         'subnet': f'{self.prefix}subnet'}

    def load(self, name, group):
        """Take an example as the stack, and return its group's properties."""
        self.example = shared.example(name)
        self.group = group
        self.resources = self.example['template']['resources']
        properties = self.resources[group]['properties']
        member = properties['resource_def']['properties']
        member['name'] = self.prefix + member['name']
        return properties

    def load_nodes(self, count):
        """Take a group of the example's nodes, named by their index."""
        properties = self.load('server_with_volume', 'nodes')
        properties.update(count=count, availability_zones=self.zones[:3])
        properties['resource_def']['properties'] = {
            'name': f'{self.prefix}%index%', 'volume_size': 1}
        return properties

    def start(self, expect='CREATE_COMPLETE'):
        self.stack = stacks.Stack.create(
            self.heat, **self._arguments(), expect=None, timeout=base.TIMEOUT)
        self.addCleanup(self.stack.delete)
        return self.stack.wait(expect)

    def update(self, expect='UPDATE_COMPLETE'):
        return self.stack.update(**self._arguments(), expect=expect)

    def _arguments(self):
        return {**self.example,
                'environment': {'parameter_defaults': self.defaults}}

    def is_updated(self):
        if self.stack.show().status == 'IN_PROGRESS':
            return False
        self.stack.wait('UPDATE_COMPLETE')
        return True

    def call_webhook(self, output):
        """POST to an output, and return a function that gives the outcome."""
        def outcomes():
            return [event for event in self.stack.events(self.group)
                    if event.startswith(_OUTCOMES)]

        earlier = len(outcomes())
        self.session.post(self.stack.outputs()[output], authenticated=False)
        return lambda: outcomes()[earlier:]

    def volumes(self):
        return [volume for volume in self.cloud.block_storage.volumes()
                if volume.name.startswith(self.prefix)]

    def nodes(self):
        """Return each server by name, with the port and volume that it has.

        No other server, port or volume may be left over.
        """
        ports = list(self.cloud.network.ports(network_id=self.network.id))
        ports = [port for port in ports if port.device_owner != 'network:dhcp']
        volumes = self.volumes()
        nodes = {}
        for server in self.servers():
            [port] = [port for port in ports if port.device_id == server.id]
            [volume] = [volume for volume in volumes if [server.id] == [
                attachment['server_id'] for attachment in volume.attachments]]
            nodes[server.name.removeprefix(self.prefix)] = Node(
                server.id, zone_of(server), port.id,
                port.fixed_ips[0]['ip_address'], volume.id)
        self.assertEqual((len(nodes), len(nodes)), (len(ports), len(volumes)))
        return nodes

    def assertNewServers(self, names, before):
        """Check that these nodes have new servers, and all else is kept."""
        after = self.nodes()
        self.assertEqual(set(names), {
            name for name in after
            if after[name].server != before[name].server})
        self.assertEqual({name: node._replace(server=after[name].server)
                          for name, node in before.items()}, after)
        return after
