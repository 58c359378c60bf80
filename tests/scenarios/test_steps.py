"""Steps that start several members, on Nova and with more than one engine."""

from tests.functional.base import group
from tests.scenarios import base
from tools import stacks
from tools.cloud import engines


class AntiAffinityTest(base.Scenario):

    def test_as_many_members_as_hosts(self):
        # Each zone has a host, and Nova is left to choose among them.
        self.create(group(
            len(self.zones), None,
            self.server(scheduler_hints={'group': {'get_resource': 'apart'}}),
            beside={'apart': {'type': 'OS::Nova::ServerGroup', 'properties': {
                'policies': ['anti-affinity']}}}))
        hosts = {s.hostId for s in self.servers() if s.status == 'ACTIVE'}
        self.assertEqual(len(self.zones), len(hosts))


class GrowthScenario(base.Scenario):

    def sized(self, count):
        return group(count, self.zones[:3], self.server())

    def begin_growth(self):
        """Return the servers of a group of three that has begun to grow."""
        self.create(self.sized(3))
        before = self.ids()
        members = self.stack.nested('group')
        self.stack.update(self.sized(9), expect=None)
        stacks.wait_until(lambda: len(members.resources()) > 3, base.TIMEOUT)
        return before

    def assertSettlesAtSix(self, before):
        self.stack.update(self.sized(6))
        self.assertSpread((2, 2, 2))
        self.assertLess(before, self.ids())


class InterruptedGrowthTest(GrowthScenario):

    def test_cancelled(self):
        before = self.begin_growth()
        self.heat.actions.cancel_without_rollback(self.stack.path)
        self.stack.wait('UPDATE_FAILED')
        self.assertSettlesAtSix(before)

    def test_rolled_back(self):
        before = self.begin_growth()
        self.heat.actions.cancel_update(self.stack.path)
        self.stack.wait('ROLLBACK_COMPLETE')
        self.assertEqual(before, self.ids())

    def test_overtaken(self):
        self.assertSettlesAtSix(self.begin_growth())


class KilledGrowthTest(GrowthScenario):

    exclusive = True

    def test_other_engine_takes_over(self):
        if not engines.available():
            self.skipTest("This cloud's engines are not ours to kill")
        before = self.begin_growth()
        self.addCleanup(engines.start,
                        engines.kill_holder(self.stack.id, 'group'))
        self.assertSettlesAtSix(before)
