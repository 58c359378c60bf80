"""How many members start at once. Only lower bounds on time are asserted."""

import contextlib
import json
import time

import fixtures
import testtools

from heat_zonegroup.internals import throttle
from tests.functional import base, shared
from tests.functional.base import group, server
from tools import stacks
from tools.sandbox import process


def slow(seconds):
    return server(metadata={'boot_seconds': seconds})


def slow_template(seconds):
    """Return files for a member that needs a free thread twice."""
    return {'slow.yaml': json.dumps(base.template({
        'first': slow(seconds),
        'second': {**server(), 'depends_on': 'first'}}))}


class PaceTest(base.SandboxTest):

    def starts(self):
        return [s.created for s in self.cloud.history(self.stack.id)]

    def assertOneASecond(self, asked, starts):
        """Check that no server began before its turn, counting from asked."""
        for position, start in enumerate(sorted(starts)):
            self.assertGreaterEqual(start - asked, position)

    def create_timed(self, template):
        asked = time.time()
        self.create(template)
        return asked


class TenantTest(PaceTest):

    def test_batch_create_batches_growth_by_update_and_by_signal(self):
        def sized(count):
            return group(count, member=slow(0.3), max_size=9,
                         policy={'batch_create': {'max_batch_size': 2}},
                         beside=shared.scaling_policy(4))

        self.create(sized(1))
        self.update(sized(5))
        self.assertIn('Scaled from 5 to 9', shared.scale(self.stack))
        servers = self.cloud.history(self.stack.id)
        self.assertEqual(9, len(servers))
        for server_, next_but_one in zip(servers, servers[2:]):
            self.assertGreaterEqual(next_but_one.created, server_.ready)

    def test_members_with_scheduler_hints_start_one_a_second(self):
        asked = self.create_timed(
            group(4, member=server(scheduler_hints={'group': 'apart'})))
        self.assertOneASecond(asked, self.starts())


class OperatorTest(PaceTest):

    def configure(self, **options):
        self.use(self.enterContext(
            process.Sandbox(options={'zoned_group': options})))

    def test_without_fast_updates_members_start_one_a_second(self):
        self.configure(fast_updates=False)
        self.assertOneASecond(self.create_timed(group(4)), self.starts())

    def test_max_early_starts_bounds_the_starts(self):
        self.configure(max_early_starts=2)
        asked = self.create_timed(group(5, member=slow(2)))
        self.assertOneASecond(asked, self.starts()[2:])


class SmallEngineTest(base.SandboxTest):
    """An engine with few threads, and oslo.db's default connection pool."""

    def configure(self, threads, max_early_starts):
        self.use(self.enterContext(process.Sandbox(options={
            'DEFAULT': {'executor_thread_pool_size': threads},
            'database': {'max_pool_size': 5},
            'zoned_group': {'max_early_starts': max_early_starts}})))

    def begin(self, count, seconds=0.5):
        return stacks.Stack.create(
            self.heat, group(count, None, {'type': 'slow.yaml'}), expect=None,
            files=slow_template(seconds), timeout=base.TIMEOUT)

    def assertComplete(self, count, *begun):
        for stack in begun:
            stack.wait('CREATE_COMPLETE')
            self.assertEqual(2 * count, len(self.cloud.existing(stack.id)))
        self.assertNotIn('QueuePool limit', self.sandbox.log.read_text())

    def test_more_slow_template_members_than_threads(self):
        self.configure(threads=12, max_early_starts=64)
        self.assertComplete(13, self.begin(13))

    def test_five_groups_at_once(self):
        self.configure(threads=24, max_early_starts=64)
        self.assertComplete(5, *[self.begin(5) for _ in range(5)])

    def test_group_allows_for_another_that_has_started_all_its_members(self):
        self.configure(threads=8, max_early_starts=0)
        self.stack = self.begin(3, seconds=5)
        self.wait_for_servers(3)
        self.assertComplete(3, self.begin(3, seconds=0), self.stack)


class OverloadedEngineTest(testtools.TestCase):
    """The members that have started are slow to take their locks."""

    def test_they_count_against_the_threads_all_the_same(self):
        self.useFixture(fixtures.MockPatchObject(
            throttle.records, 'most_locks_of_one_engine', return_value=0))
        self.useFixture(fixtures.MockPatchObject(
            throttle, 'HEAT_PACE_SECONDS', 0))
        config = self.useFixture(fixtures.MockPatchObject(throttle, 'cfg'))
        config.mock.CONF.executor_thread_pool_size = 24
        running = contextlib.ExitStack()
        self.addCleanup(running.close)
        steps = [running.enter_context(throttle.Throttle(
            'abcdefghij', may_hurry=False, are_stacks=True)) for _ in range(3)]
        for step in steps * 10:
            step.admit()
        self.assertEqual(21, sum(len(step.in_flight) for step in steps))
