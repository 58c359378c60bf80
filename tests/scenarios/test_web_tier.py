"""The tier behind Octavia, whose pool is watched through every change."""

from tests.scenarios import base, nodes
from tools import stacks

MIN_IN_SERVICE = 3


class WebTierTest(nodes.NodeScenario):

    def test_pool_follows_scaling_a_rollout_and_the_loss_of_a_zone(self):
        next_image = self.needs('ZONEGROUP_NEXT_IMAGE')
        self.load('load_balanced_tier', 'web')
        self.defaults['zones'] = self.zones[:3]
        self.start()
        self.pool = self.stack.resources()['pool'].physical_resource_id
        self.assertSpread((1, 1, 1))

        self.assertEqual(['Scaled from 3 to 5 members'],
                         self.watch_pool(self.call_webhook('grow_url')))
        self.assertSpread((2, 2, 1))
        self.assertEqual(['Scaled from 5 to 4 members'],
                         self.watch_pool(self.call_webhook('shrink_url')))
        self.assertSpread((2, 1, 1))

        self.defaults['image'] = next_image
        self.update(expect=None)
        self.watch_pool(self.is_updated)
        self.assertSpread((2, 1, 1))
        self.assertEqual({self.cloud.image.find_image(next_image).id},
                         {server.image['id'] for server in self.servers()})

        elsewhere = {server.id for server in self.servers()
                     if nodes.zone_of(server) != self.zones[0]}
        self.defaults['zones'] = self.zones[1:3]
        self.update(expect=None)
        self.watch_pool(self.is_updated)
        self.assertSpread((0, 2, 2))
        self.assertLess(elsewhere, self.ids())

    def watch_pool(self, outcome):
        """Check the pool over and over, until there is an outcome."""
        def checked():
            before, serving, after = (
                self.members(), self.serving(), self.members())
            # These were in the pool all the while that Nova was asked.
            throughout = {before[member].address
                          for member in before.keys() & after.keys()}
            self.assertEqual(set(), throughout - serving)
            self.assertGreaterEqual(
                sum(member.provisioning_status == 'ACTIVE'
                    for member in after.values()), MIN_IN_SERVICE)
            return outcome()

        result = stacks.wait_until(checked, base.TIMEOUT)
        self.assertCountEqual(
            self.serving(),
            [member.address for member in self.members().values()])
        return result

    def members(self):
        return {member.id: member
                for member in self.cloud.load_balancer.members(self.pool)}

    def serving(self):
        """Return the addresses of the servers that are up, and staying up."""
        return {address for server in self.servers()
                if server.status == 'ACTIVE'
                and not getattr(server, 'OS-EXT-STS:task_state')
                for address in server.networks.get(self.network.name, ())}
