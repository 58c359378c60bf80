"""The drain example, with the test answering in place of the guests."""

from tests.scenarios import base, nodes
from tools import stacks


class DrainTest(nodes.NodeScenario):

    def test_old_server_stays_on_its_network_until_it_is_drained(self):
        next_image = self.needs('ZONEGROUP_NEXT_IMAGE')
        self.load('drain_first', 'workers').update(
            count=1, availability_zones=self.zones[:1])
        nodes.edit_member(self.example, lambda resources: resources['server'][
            'properties']['resource_def']['properties'].update(
                flavor=self.defaults['flavor'],
                networks=[{'network': self.network.id}]))
        self.start()
        [old] = self.servers()

        self.defaults['image'] = next_image
        self.update(expect=None)
        self.drain(old)
        self.stack.wait('UPDATE_COMPLETE')
        [new] = self.servers()
        self.assertNotEqual(old.id, new.id)

        self.resources['workers']['properties']['count'] = 0
        self.update(expect=None)
        self.drain(new)
        self.stack.wait('UPDATE_COMPLETE')
        self.assertEqual([], self.servers())

    def drain(self, server):
        [deployment] = stacks.wait_until(lambda: [
            each for each
            in self.heat.software_deployments.list(server_id=server.id)
            if (each.action, each.status) == ('DELETE', 'IN_PROGRESS')],
            base.TIMEOUT)
        self.assertEqual(server.networks,
                         self.nova.servers.get(server.id).networks)
        given = self.heat.software_configs.get(deployment.config_id).inputs
        [url] = [each['value'] for each in given
                 if each['name'] == 'deploy_signal_id']
        self.session.post(url, authenticated=False,
                          json={'deploy_status_code': 0})
