"""A group neither sticks nor loses members when operations fail or collide."""

import contextlib
import pathlib
import sqlite3

from heatclient import exc

from tests.functional import base, shared
from tests.functional.base import group, node, server
from tools import stacks


class RecoveryTest(base.SandboxTest):

    def test_name_comes_back_after_a_failed_delete(self):
        for member in node(), server():
            self.create(group(2, member=member))
            before = self.ids()
            self.cloud.set_locked(before['1'], True)
            self.assertIn('is locked', self.update(group(1, member=member),
                                                   expect='UPDATE_FAILED'))
            self.cloud.set_locked(before['1'], False)
            self.update(group(2, member=member))
            self.assertPlaced('0:az1 1:az2')
            self.assertEqual(before['0'], self.ids()['0'])

    def test_failed_delete_is_finished_without_taking_anyone_else(self):
        self.create(group(2, member=node()))
        before = self.ids()
        self.cloud.set_locked(before['0'], True)
        shrunk = group(1, member=node(), remove=[before['0']],
                       policy=base.rolling(min_in_service=1))
        self.update(shrunk, expect='UPDATE_FAILED')
        self.cloud.set_locked(before['0'], False)
        self.update(shrunk)
        self.assertEqual({'1': before['1']}, self.ids())

    def test_suspend_waits_for_a_scaling(self):
        template = group(
            1, member=server(metadata=[{}, {'boot_seconds': 2}]), max_size=2,
            indexed_properties=['metadata'], beside=shared.scaling_policy(1))
        self.create(template)
        self.stack.signal('policy')
        self.wait_for_servers(2)
        self.heat.actions.suspend(self.stack.path)
        self.stack.wait_for_action('SUSPEND')
        self.assertEvent('Scaled from 1 to 2 members')
        self.heat.actions.resume(self.stack.path)
        self.stack.wait_for_action('RESUME')
        self.update(template)
        self.assertPlaced('0:az1 1:az2')
        self.assertEqual([], self.destroyed())

    def test_admin_of_another_project_is_checked_against_the_live_group(self):
        self.create(group(2))
        admin = self.sandbox.client()
        admin.http_client.additional_headers['X-Auth-Project'] = 'other'
        self.assertRaises(exc.HTTPNotFound, admin.stacks.get, self.stack.name)
        self.assertRefused('would delete member 1 instead',
                           admin.stacks.update, self.stack.path,
                           template=group(1, remove=['typo']))


class DyingEngineTest(base.SandboxTest):

    sandbox_options = {
        'more_plugin_dirs': (pathlib.Path(__file__).parent / 'dying_engine',)}

    def test_update_goes_on_once_the_engine_that_it_waits_for_dies(self):
        self.cloud.set_zone('az2', 'full')
        self.create(group(2), expect='CREATE_FAILED')
        self.cloud.reset_zones()
        members = self.stack.nested('group')
        stacks.wait_until(lambda: not any(
            member.resource_status.endswith('IN_PROGRESS')
            for member in members.resources().values()))
        with contextlib.closing(sqlite3.connect(
                self.sandbox.directory / 'heat.db', timeout=60,
                isolation_level=None)) as database:
            database.execute("UPDATE resource SET engine_id = 'dying' "
                             "WHERE stack_id = ? AND name = '1'", [members.id])
        self.update(group(2))
        self.assertPlaced('0:az1 1:az2')
