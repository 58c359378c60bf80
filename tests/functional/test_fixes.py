"""Each of Heat's faults strikes without its fix, and not with it."""

import contextlib
import importlib.metadata
import json
import pathlib
import re
import sqlite3
import subprocess
import sys
import tempfile
import threading
from wsgiref import simple_server

from heatclient import exc
import testtools

from tests.functional import base
from tests.functional.base import group, node, server
from tools import stacks
from tools.sandbox import process

THREADED = int(importlib.metadata.version('openstack-heat').split('.')[0]) > 24
FAULTY_PYTHON = (3, 11, 5) <= sys.version_info[:3] <= (3, 11, 7)


def start(program, *arguments):
    return subprocess.Popen(
        [sys.executable, '-Wignore', '-m',
         f'tests.functional.programs.{program}', *map(str, arguments)],
        cwd=process.REPOSITORY, text=True, stdin=subprocess.PIPE,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def holding(value):
    return base.template({'it': {'type': 'OS::Heat::TestResource',
                                 'properties': {'value': value}}})


class StaleLockTest(base.SandboxTest):

    def sql(self, statement):
        path = self.sandbox.directory / 'heat.db'
        with contextlib.closing(sqlite3.connect(
                path, timeout=60, isolation_level=None)) as database:
            return database.execute(statement, [self.stack.id]).fetchall()

    def lock_after(self, mode, meanwhile):
        """Return the outcome, and whether a clean-up would spare it."""
        self.create(holding('old'))
        with start('stale_lock', mode, self.sandbox.directory / 'heat.conf',
                   self.stack.id, 'it') as loser:
            self.assertIn('loaded\n', loser.stdout)
            meanwhile()
            outcome, _ = loser.communicate('\n')
        (is_current,), = self.sql(
            'SELECT current_template_id = raw_template_id FROM resource '
            'JOIN stack ON stack.id = stack_id WHERE stack_id = ?')
        return outcome.strip(), bool(is_current)

    def overtake(self):
        self.update(holding('new'))

    def test_heat_alone_writes_the_old_template_back(self):
        self.assertEqual(('locked', False),
                         self.lock_after('unmended', self.overtake))

    def test_overtaken_resource_is_refused_the_lock(self):
        self.assertEqual(('refused', True),
                         self.lock_after('mended', self.overtake))

    def test_so_is_one_whose_physical_resource_has_changed(self):
        self.assertEqual(('refused', True), self.lock_after(
            'mended', lambda: self.sql(
                "UPDATE resource SET nova_instance = 'other', "
                'atomic_key = atomic_key + 1 WHERE stack_id = ?')))

    def test_retry_still_wins_if_a_signal_only_moved_the_key(self):
        self.assertEqual(('locked', True), self.lock_after(
            'mended', lambda: self.sql(
                'UPDATE resource SET atomic_key = atomic_key + 1 '
                'WHERE stack_id = ?')))


class LatePreemptTest(base.SandboxTest):

    def cancels(self, mode):
        """Return whether the loser of the template's lock would cancel it."""
        with start('late_preempt', mode, self.sandbox.directory / 'heat.conf',
                   self.stack.id, 'inner') as program:
            printed, _ = program.communicate()
        self.assertEqual(0, program.returncode, printed)
        return 'cancelled' in printed

    def test_only_an_earlier_update_is_cancelled(self):
        gated = base.inside_a_template(group(1), base.failing_after([]))
        gated['template']['resources']['inner']['depends_on'] = 'fault'
        self.create(**base.inside_a_template(group(0)))
        self.update(**base.inside_a_template(group(1)))
        self.assertTrue(self.cancels('unmended'))
        self.assertFalse(self.cancels('mended'))
        self.update(**gated, expect='UPDATE_FAILED')
        self.assertTrue(self.cancels('mended'))


class DroppedUpdateTest(base.SandboxTest):

    def test_update_begins_although_the_last_ends_during_its_validation(self):
        self.create(base.template({}))
        self.update(group(2, policy={'batch_create': {
            'max_batch_size': 1, 'pause_time': 60}}), expect=None)
        self.wait_for_servers(1)

        def serve_once_cancelled(request, start_response):
            if not fetched:
                self.heat.actions.cancel_without_rollback(self.stack.path)
                self.stack.wait('UPDATE_FAILED')
            fetched.append(request['PATH_INFO'])
            start_response('200 OK', [])
            return [json.dumps(base.template({})).encode()]

        fetched = []
        web = self.enterContext(
            simple_server.make_server('127.0.0.1', 0, serve_once_cancelled))
        threading.Thread(target=web.serve_forever).start()
        self.addCleanup(web.shutdown)
        self.update(base.template({'late': {
            'type': f'http://127.0.0.1:{web.server_port}/empty.yaml'}}))
        self.assertEqual(['late'], list(self.stack.resources()))


class OvertakingTest(base.SandboxTest):

    def overtake_repeatedly(self, member):
        def sized(count):
            return group(count, member=member, beside={'dependent': {
                'type': 'OS::Heat::Value',
                'properties': {'value': base.attribute('refs')}}})

        self.create(sized(2))
        first = self.ids()
        for count in 3, 5:
            self.update(sized(count), expect=None)
            self.wait_for_servers(count)
            self.update(sized(count + 1))
            self.assertEqual(count + 1, len(self.servers()))
        self.assertEqual(first, {name: self.ids()[name] for name in first})
        self.assertEqual([], self.destroyed() + self.destroyed('volume'))

    def test_plain_members_survive(self):
        self.overtake_repeatedly(server(metadata={'boot_seconds': 0.3}))

    def test_template_members_survive(self):
        self.overtake_repeatedly(node(metadata={'boot_seconds': 0.3}))


@testtools.skipUnless(THREADED, 'This Heat has no native threads.')
class ThreadsTest(testtools.TestCase):

    def provoke(self, mode, fault):
        with start('threads', mode, fault) as program:
            printed, _ = program.communicate()
        return program.returncode, printed

    def assertMended(self, fault, symptom):
        self.assertIn(symptom, self.provoke('unmended', fault)[1])
        self.assertEqual((0, ''), self.provoke('mended', fault))

    def test_stack_outlives_its_1000th_thread(self):
        self.assertMended('many_threads', 'Maximum number of threads reached')

    def test_two_threads_parse_yaql(self):
        self.assertMended('yaql_parser', 'Parse error')

    @testtools.skipUnless(FAULTY_PYTHON, 'This Python parses safely.')
    def test_two_threads_parse_python(self):
        self.assertMended('python_parser', 'recursion depth mismatch')


class StartTest(testtools.TestCase):

    def test_two_copies_apply_and_log_each_needed_fix_once(self):
        expected = ['Resource._store_with_lock',
                    'CheckResource._stale_resource_needs_retry',
                    'StackResource.handle_preempt',
                    'Resource.update_convergence',
                    'Resource.update_template_diff_properties',
                    'Resource._needs_update',
                    'Stack.store']
        if THREADED:
            expected += ['ThreadGroup.add_thread', 'Yaql._parse']
        if THREADED and FAULTY_PYTHON:
            expected += ['ast.parse']
        expected += ['Stack.resource_by_refid', 'StackUpdate.preview']
        with process.Sandbox(
                more_plugin_dirs=[process.REPOSITORY / 'etc/plugins'],
                import_path=[process.REPOSITORY]) as sandbox:
            self.assertEqual(expected, re.findall(r'INFO .* Mended (\S+):',
                                                  sandbox.log.read_text()))


class PolicyTest(base.SandboxTest):

    def restrict_to(self, check):
        directory = self.enterContext(tempfile.TemporaryDirectory())
        rules = pathlib.Path(directory, 'policy.yaml')
        rules.write_text(json.dumps(
            {f'resource_types:{stacks.ZONED_GROUP}': check}))
        self.use(self.enterContext(process.Sandbox(
            options={'oslo_policy': {'policy_file': rules}})))

    def test_rule_admits_those_it_names(self):
        self.restrict_to('role:admin')
        self.create(group(1))
        self.assertPlaced('0:az1')

    def test_rule_refuses_others_under_any_name(self):
        self.restrict_to('role:zoner')
        template = group(1)
        error = self.assertRaises(exc.HTTPForbidden, self.create, template)
        self.assertIn(stacks.ZONED_GROUP, str(error))

        template['resources']['group']['type'] = 'My::Group'
        self.assertRaises(exc.HTTPForbidden, self.create, template,
                          environment={'resource_registry': {
                              'My::Group': stacks.ZONED_GROUP}})


class FailingPollTest(base.SandboxTest):

    def test_update_outlives_a_database_error_in_the_poll(self):
        # Members that all start at once may finish before the first poll.
        self.use(self.enterContext(process.Sandbox(
            more_plugin_dirs=[pathlib.Path(__file__).parent / 'failing_poll'],
            options={'zoned_group': {'fast_updates': False}})))
        self.create(group(1))
        self.update(group(4))
        self.assertIn('injected fault', self.sandbox.log.read_text())
        self.assertPlaced('0:az1 1:az2 2:az3 3:az1')
