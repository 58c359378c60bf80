"""A failed check or rollout costs nothing that works, nor stops scaling."""

from tests.functional import health
from tests.functional.base import group, node, rolling, server
from tools import stacks
from tools.sandbox import simulator


def scalable(count, member=None, **properties):
    return group(count, member=member, max_size=6, beside=health.POLICIES,
                 **properties)


class FailedCheckTest(health.HealthTest):

    def assertNothingDestroyed(self):
        self.assertEqual([], self.destroyed() + self.destroyed('volume'))

    def test_stopped_server_is_kept(self):
        for member in server(), node():
            self.create(group(2, member=member))
            self.set_status('0', 'SHUTOFF')
            self.check()
            self.update(group(2, member=member))
            self.assertEqual('stopped', self.details('health')['0'])
            self.assertNothingDestroyed()

    def test_volume_that_is_busy_or_out_of_reach_is_kept(self):
        self.create(group(1, member=node()))
        volume, = self.cloud.existing(self.stack.id, 'volume')
        for status in 'backing-up', 'UNKNOWN':
            self.cloud.set_status(volume.id, status)
            self.check()
            self.update(group(1, member=node(image=status)))
            self.assertNothingDestroyed()

    def test_volume_that_is_gone_is_replaced(self):
        self.create(group(1, member=node()))
        volume, = self.cloud.existing(self.stack.id, 'volume')
        self.cloud.delete(volume.id)
        self.check()
        self.update(group(1, member=node()))
        self.assertEqual(1, len(self.cloud.existing(self.stack.id, 'volume')))
        self.assertEqual([], self.destroyed())

    def test_of_a_suspended_stack(self):
        for make in server, node:
            self.create(group(2, member=make()))
            self.heat.actions.suspend(self.stack.path)
            self.stack.wait_for_action('SUSPEND')
            self.check()
            self.update(group(2, member=make(image='new')))
            self.assertNothingDestroyed()

    def test_while_nova_fails(self):
        self.create(group(2))
        self.cloud.set_nova_fault(simulator.FAILS)
        self.check()
        self.update(group(2, member=server(image='new')))
        self.assertNothingDestroyed()

    def test_whose_engine_is_killed(self):
        self.cloud.set_nova_fault(simulator.HANGS)
        calls = len(self.cloud.server_calls())
        checked = {make: self.create(group(1, member=make()))
                   for make in (server, node)}
        for stack in checked.values():
            self.heat.actions.check(stack.path)
        stacks.wait_until(
            lambda: len(self.cloud.server_calls()) == calls + 2, 60)
        self.restart_engine()
        self.cloud.set_nova_fault(None)
        for make, self.stack in checked.items():
            self.update(group(1, member=make(image='new')))
            self.assertNothingDestroyed()

    def test_mark_on_a_stopped_server_still_replaces_it(self):
        self.create(group(1))
        before = self.ids()
        self.set_status('0', 'SHUTOFF')
        self.check()
        self.stack.nested('group').mark_unhealthy('0')
        self.update(group(1))
        self.assertReplaced(['0'], before)


class ScalingGoesOnTest(health.HealthTest):

    def test_after_a_check_finds_a_dead_server(self):
        self.create(scalable(2))
        before = self.ids()
        self.lose('0')
        self.check()
        self.assertEqual('Scaled from 1 to 2 members', self.signal('up'))
        self.assertReplaced(['0'], before)
        self.assertEqual('Scaled from 2 to 3 members', self.signal('up'))

    def test_after_a_check_finds_a_stopped_server(self):
        self.create(scalable(2, node()))
        self.set_status('0', 'SHUTOFF')
        self.check()
        self.assertEqual('Scaled from 2 to 3 members', self.signal('up'))
        self.assertEqual([], self.destroyed())
        self.assertEqual('Scaled from 3 to 2 members', self.signal('down'))
        self.assertPlaced('1:az2 2:az3')

    def test_after_a_failed_rollout_without_advancing_it(self):
        def rollout(user_data, image='linux'):
            return scalable(3, server(user_data=user_data, image=image),
                            policy=rolling(max_batch_size=1))

        def working():
            return {s.name: s.properties['user_data']
                    for s in self.cloud.existing(self.stack.id)
                    if not s.broken}

        self.create(rollout('old'))
        self.update(rollout('new', ['linux', 'broken', 'linux']),
                    expect='UPDATE_FAILED')
        self.assertEqual('Scaled from 3 to 4 members', self.signal('up'))
        self.assertEqual({'0': 'old', '1': 'old', '2': 'new', '3': 'old'},
                         working())
        self.update(rollout('new'))
        self.assertEqual(dict.fromkeys('0123', 'new'), working())
        self.assertEqual(['0', '1', '2', '3'], self.destroyed())
