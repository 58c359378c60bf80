import collections

from heatclient.common import template_utils

from tests.functional import base
from tools.sandbox import process

EXAMPLES = process.REPOSITORY / 'examples'

EXPECTED = {
    'back_to_stock': 'web0:az1 web1:az2 web2:az3 web3:az1',
    'companion_group': 'db1:az1 db2:az2 db3:az3 '
                       'proxy1:az1 proxy2:az2 proxy3:az3',
    'drain_first': 'worker1:az1 worker2:az2 worker3:az3',
    'list_of_names': 'alder:az1 birch:az2 cedar:az1 elm:az2 fir:az1',
    'load_balanced_tier': 'web1:az1 web2:az2 web3:az3',
    'names_from_one': 'db01: db02: db03:',
    'pools_and_sites': ('worker0:az1 worker1:az3 worker2:az2 worker3:az3 '
                        'worker4:az1 worker5:az3'),
    'scaling_web_tier': 'web1:az1 web2:az2 web3:az3',
    'server_with_volume': 'node0:az1 node1:az2 node2:az3',
    'servers_over_zones': 'web1:az1 web2:az2 web3:az3 web4:az1',
    'stateful_cluster': ' '.join(f'db-{zone}-{number}:{zone}'
                                 for zone in base.ZONES for number in '123'),
    'wait_until_healthy': 'app1:az1 app2:az2 app3:az3',
    'zone_map': 'node1:az1 node2:az2 node5:az2',
}
WITHOUT_OCTAVIA = {'resource_registry': {
    f'OS::Octavia::{kind}': 'OS::Heat::None' for kind in
    ('LoadBalancer', 'Listener', 'Pool', 'PoolMember', 'HealthMonitor')}}


class ExampleTest(base.SandboxTest):

    def load(self, name):
        files, template = template_utils.get_template_contents(
            str(EXAMPLES / f'{name}.yaml'))
        return {'template': template, 'files': files}

    def test_every_example_builds_what_it_says(self):
        for path in EXAMPLES.glob('*.yaml'):
            self.create(**self.load(path.stem), environment=WITHOUT_OCTAVIA)
            self.assertPlaced(EXPECTED[path.stem])
            self.assertNotIn(None, self.stack.outputs().values())

    def test_zone_map_grows_and_shrinks(self):
        self.create(**self.load('zone_map'))
        self.update(**self.load('zone_map'), parameters={
            'nodes': {'1': 'az1', '5': 'az2', '7': 'az3'}})
        self.assertPlaced('node1:az1 node5:az2 node7:az3')
        self.assertEqual(['node2'], self.destroyed())

    def test_cluster_nodes_have_their_zones_addresses(self):
        self.create(**self.load('stateful_cluster'))
        addresses = collections.defaultdict(list)
        for name, server in sorted(self.servers().items()):
            port = self.cloud.get(server.properties['networks'][0]['port'])
            addresses[name[:6]].append(
                port.properties['fixed_ips'][0]['ip_address'])
        self.assertEqual(
            {f'db-az{zone}': [f'10.0.{zone}.{host}' for host in (11, 12, 13)]
             for zone in (1, 2, 3)}, addresses)
