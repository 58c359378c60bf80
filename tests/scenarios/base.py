"""Scenarios for a real cloud, judged by what Nova tells an ordinary user."""

import collections
import fcntl
import os
import uuid

from heatclient import client as heat_client
from novaclient import client as nova_client
import openstack.config
import testtools

from tools import stacks
from tools.cloud import engines, layout

TIMEOUT = 600


class Scenario(testtools.TestCase):

    # Whether no other scenario may use the loopback cloud meanwhile.
    exclusive = False

    def setUp(self):
        super().setUp()
        if engines.available():
            directory = os.open(os.environ[layout.DIRECTORY_VARIABLE],
                                os.O_RDONLY)
            self.addCleanup(os.close, directory)
            fcntl.flock(directory,
                        fcntl.LOCK_EX if self.exclusive else fcntl.LOCK_SH)
        cloud = openstack.config.get_cloud_region()
        self.session = cloud.get_session()
        endpoints = {'session': self.session,
                     'region_name': cloud.get_region_name()}
        self.heat = heat_client.Client('1', service_type='orchestration',
                                       **endpoints)
        self.nova = nova_client.Client('2.1', **endpoints)
        self.zones = os.environ['ZONEGROUP_ZONES'].split(',')
        self.prefix = f'zg-{uuid.uuid4().hex[:8]}-'

    def needs(self, variable):
        if not os.environ.get(variable):
            self.skipTest(f'{variable} is not set')
        return os.environ[variable]

    def server(self, **properties):
        return {'type': 'OS::Nova::Server', 'properties': {
            'name': f'{self.prefix}%index%',
            'flavor': os.environ['ZONEGROUP_FLAVOR'],
            'image': os.environ['ZONEGROUP_IMAGE'],
            'networks': [{'allocate_network': 'none'}], **properties}}

    def create(self, template, expect='CREATE_COMPLETE'):
        self.stack = stacks.Stack.create(self.heat, template, expect=None,
                                         timeout=TIMEOUT)
        self.addCleanup(self.stack.delete)
        return self.stack.wait(expect)

    def servers(self):
        listed = self.nova.servers.list(
            search_opts={'name': f'^{self.prefix}'})
        # Nova lists a deleted server until Placement has let go of it.
        return [server for server in listed if server.status != 'DELETED']

    def ids(self):
        return {server.id for server in self.servers()}

    def assertSpread(self, counts, zones=None):
        """Check that every server is active, and how many each zone has."""
        servers = self.servers()
        self.assertEqual({'ACTIVE'}, {server.status for server in servers})
        self.assertEqual(
            collections.Counter(dict(zip(zones or self.zones, counts))),
            collections.Counter(getattr(server, 'OS-EXT-AZ:availability_zone')
                                for server in servers))

    def assertDestroys(self, count, template):
        before = self.ids()
        self.stack.update(template)
        self.assertEqual(count, len(before - self.ids()))
