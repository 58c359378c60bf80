"""The scaling lease, on Heat's database code and a database that fails."""

from unittest import mock

import fixtures
from heat.common import context
from heat.objects import stack_lock
from oslo_config import fixture as config_fixture
from oslo_db import exception as db_exception
import sqlalchemy
from sqlalchemy import orm
import testtools

from heat_zonegroup.internals import database, lease
from tools import stacks

STACK = 'nested-stack-id'
WRITE = 'sync_point_update_input_data'


class LeaseTest(testtools.TestCase):

    def setUp(self):
        super().setUp()
        directory = self.useFixture(fixtures.TempDir()).path
        engine = sqlalchemy.create_engine(f'sqlite:///{directory}/heat.db')
        self.addCleanup(engine.dispose)
        database.models.BASE.metadata.create_all(engine)
        settings = self.useFixture(config_fixture.Config())
        settings.conf([], default_config_files=[], default_config_dirs=[])
        settings.config(group='database', connection='sqlite://')
        facade = getattr(database.api, 'context_manager', None)
        if facade is None:
            self.addCleanup(database.api.db_context.patch_engine(engine))
            self.patch(database.api, '_facade', mock.Mock(
                get_engine=lambda: engine,
                get_session=orm.sessionmaker(engine, autocommit=True)))
        else:
            self.addCleanup(facade.patch_engine(engine))
        self.context = context.get_admin_context()
        self.patch(lease, 'RENEWAL_SECONDS', 0.01)
        self.patch(lease, 'SILENCE_SECONDS', 60)

    def taken(self):
        return lease.taken(self.context, STACK)

    def is_held(self):
        task = lease.is_held(self.context, STACK)
        try:
            stacks.wait_until(lambda: next(task))
        except StopIteration as result:
            return result.value

    def assertFree(self):
        with self.taken() as ours:
            self.assertIsNotNone(ours)

    def write_as(self, holder):
        stacks.wait_until(lambda: lease._swap(
            self.context, lease._read(STACK), holder))

    def break_writes(self, breaks, *, landing=False):
        """Fail three writes that breaks() picks, before or after landing."""
        write = getattr(database.api, WRITE)
        failures = []

        def unreliable(*arguments):
            if not breaks(arguments[5]['holder']) or len(failures) == 3:
                return write(*arguments)
            if landing:
                write(*arguments)
            failures.append(arguments)
            raise db_exception.DBConnectionError()

        self.patch(database.api, WRITE, unreliable)
        return failures

    def test_one_holder_at_a_time(self):
        self.assertFalse(self.is_held())
        with self.taken() as first, self.taken() as second:
            self.assertIsNone(second)
            self.assertTrue(self.is_held())
            self.assertFalse(first.is_lost())
        self.assertFalse(self.is_held())
        self.assertFree()

    def test_two_engines_may_both_find_no_row(self):
        create = database.api.sync_point_create

        def come_second(*arguments):
            create(*arguments)
            self.write_as('the first')
            raise db_exception.DBDuplicateEntry()

        self.patch(database.api, 'sync_point_create', come_second)
        with self.taken() as second:
            self.assertIsNone(second)

    def test_stack_lock_is_left_to_heat(self):
        stack_lock.StackLock.create(self.context, STACK, 'a check')
        self.assertFalse(self.is_held())
        self.assertFree()
        self.assertEqual('a check', stack_lock.StackLock.get_engine_id(
            self.context, STACK))

    def test_silent_holder_is_evicted(self):
        self.assertFree()
        self.write_as('a dead engine')
        self.patch(lease, 'SILENCE_SECONDS', 0)
        self.assertFalse(self.is_held())
        self.assertFree()

    def test_holder_notices_a_successor_and_leaves_it_the_lease(self):
        with self.taken() as ours:
            self.write_as('a successor')
            stacks.wait_until(ours.is_lost, 30)
        with self.taken() as third:
            self.assertIsNone(third)

    def outlast_failed_renewals(self, landing):
        with self.taken() as ours:
            failures = self.break_writes(bool, landing=landing)
            stacks.wait_until(lambda: len(failures) == 3)
            self.assertTrue(self.is_held())
            self.assertFalse(ours.is_lost())
        self.assertFree()

    def test_failed_renewal_is_retried(self):
        self.outlast_failed_renewals(landing=False)

    def test_renewal_that_landed_but_raised_is_no_loss(self):
        self.outlast_failed_renewals(landing=True)

    def test_failed_release_is_retried(self):
        failures = self.break_writes(lambda holder: holder is None)
        self.assertFree()
        self.assertEqual(3, len(failures))
        self.assertFree()

    def test_lease_is_lost_when_the_database_stays_away(self):
        with self.taken() as ours:
            self.patch(database, 'read',
                       mock.Mock(side_effect=db_exception.DBConnectionError))
            self.patch(lease, 'SILENCE_SECONDS', 0.2)
            stacks.wait_until(ours.is_lost, 30)
