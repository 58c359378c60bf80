"""A step touches only its own members, and loses none of the others."""

import contextlib
import json
import pathlib
import sqlite3
import tempfile

from tests.functional import base, shared
from tests.functional.base import attribute, group, node, server
from tools import stacks
from tools.sandbox import process

POINTS = 'planned', 'half_stored', 'stored', 'carried', 'starting', 'finished'


def hooks(member, *names):
    return {'resource_registry': {'resources': {
        'group': {member: {'hooks': names}}}}}


class StepTest(base.SandboxTest):

    sandbox_options = {
        'more_plugin_dirs': (pathlib.Path(__file__).parent / 'held_step',)}

    def query(self, statement, *values):
        with contextlib.closing(sqlite3.connect(
                self.sandbox.directory / 'heat.db', timeout=60)) as database:
            return database.execute(statement, values).fetchall()

    def assertKept(self, before):
        self.assertEqual(before, {name: self.ids().get(name)
                                  for name in before})


class UntouchedMemberTest(StepTest):

    def traces(self, name):
        """Return what any visit to a member would change."""
        members = self.stack.nested('group')
        return (members.events(name), members.resources()[name].updated_time,
                self.query('SELECT raw_template_id, current_traversal '
                           'FROM stack WHERE owner_id = ? '
                           'AND parent_resource_name = ?', members.id, name))

    def check_member_is_left_alone(self, member):
        def having(*user_data):
            return group(len(user_data), member=member(user_data=[*user_data]),
                         max_size=3, beside=shared.scaling_policy(1))

        self.create(having('a', 'b'))
        before = self.traces('0')
        for template in having('a', 'b'), having('a', 'c'), having('a'):
            # An update of the member would wait at its hook for ever.
            self.update(template, environment=hooks('0', 'pre-update'),
                        files={**base.NODE_FILES, 'unused.txt': 'new'})
        self.assertIn('Scaled from 1 to 2', shared.scale(self.stack))
        self.assertEqual(before, self.traces('0'))
        self.assertEqual([], self.cloud.updates(self.ids()['0']))
        self.assertEqual(['1', '1'], self.destroyed())

    def test_plain_member_gets_no_update_event_or_hook(self):
        self.check_member_is_left_alone(server)

    def test_template_member_gets_no_update_event_hook_or_file(self):
        self.check_member_is_left_alone(node)

    def test_nested_stack_holds_the_members_as_they_were_given(self):
        member = {**server(), 'metadata': {'role': 'db'}}
        self.create(group(2, member=member))
        self.update(group(3, member=member))
        members = self.stack.nested('group')
        shown = self.heat.stacks.template(members.path)['resources']
        self.assertEqual(list('012'), sorted(shown))
        for name, resource in members.resources().items():
            self.assertEqual('CREATE_COMPLETE', resource.resource_status)
            self.assertEqual([], resource.required_by)
            self.assertEqual({'role': 'db'}, shown[name]['metadata'])


class VisitedMemberTest(StepTest):

    def test_unhealthy_resource_two_templates_down_is_repaired(self):
        files = {**base.NODE_FILES, 'outer.yaml': json.dumps(base.template(
            {'node': node(name={'get_param': 'name'})},
            parameters={'name': {'type': 'string'}}))}
        template = group(2, None, {**node(), 'type': 'outer.yaml'})
        self.create(template, files=files)
        self.stack.nested('group', '1', 'node').mark_unhealthy('server')
        self.update(template, files=files)
        self.assertPlaced('0: 1:')
        self.assertEqual(['1'], self.destroyed())
        self.assertEqual([], self.destroyed('volume'))

    def test_changed_file_and_environment_reach_the_members(self):
        template = group(2, member=node())
        self.create(template)
        files = base.node_files(flavor='large')
        for image, environment in (
                ('linux', {}),
                ('other', {'parameter_defaults': {'image': 'other'}})):
            self.update(template, files=files, environment=environment)
            self.assertEqual([('large', image)] * 2, [
                (s.properties['flavor'], s.properties['image'])
                for s in self.servers().values()])

    def test_member_that_always_replaces_itself_does_so_on_converge(self):
        template = group(3, None, {'type': 'OS::Neutron::Port', 'properties': {
            'name': '%index%', 'network': 'n',
            'replacement_policy': 'REPLACE_ALWAYS'}})
        self.create(template)
        self.update(template)
        self.assertEqual([], self.destroyed('port'))
        self.update(template, converge=True)
        self.assertEqual(list('012'), self.destroyed('port'))

    def test_hooks_fire_when_the_stack_is_created_and_deleted(self):
        def clear(hook, servers):
            stacks.wait_until(
                lambda: self.stack.resources()['group'].physical_resource_id)
            members = self.stack.nested('group')
            stacks.wait_until(lambda: any(
                f'until Hook {hook}' in event for event in members.events('1')
            ) and set(self.servers()) == servers, 60)
            self.heat.resources.signal(members.path, '1', {'unset_hook': hook})

        self.create(group(2), expect=None,
                    environment=hooks('1', 'pre-create', 'pre-delete'))
        stacks.wait_until(self.stack.resources)
        clear('pre-create', {'0'})
        self.stack.wait('CREATE_COMPLETE')
        self.heat.stacks.delete(self.stack.path)
        clear('pre-delete', {'1'})
        self.stack.wait_for_action('DELETE')
        self.assertPlaced('')

    def test_restricted_member_type_is_refused(self):
        rules = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()),
                             'policy.yaml')
        rules.write_text(json.dumps({'resource_types:OS::Nova::Flavor': '!'}))
        self.use(self.enterContext(process.Sandbox(
            options={'oslo_policy': {'policy_file': rules}})))
        # The name stands for a type that the sandbox can build.
        environment = {
            'resource_registry': {'OS::Nova::Flavor': 'OS::Nova::Server'}}
        restricted = group(2, member={**server(), 'type': 'OS::Nova::Flavor'})
        self.create(group(1))
        reason = self.update(restricted, environment=environment,
                             expect='UPDATE_FAILED')
        self.assertIn('not authorized to use resource_types:OS::Nova::Flavor',
                      reason)
        self.assertPlaced('0:az1')


class RecordTest(StepTest):

    def test_outputs_and_cached_attributes_are_fresh(self):
        def sized(count):
            return group(count, outputs={'refs': attribute('refs_map'),
                                         'names': attribute('name')})

        self.create(sized(2))
        self.assertEqual(['0', '1'], self.stack.outputs()['names'])
        first = self.servers()['0']
        for count in 3, 1:
            name = f'renamed for {count}'
            self.cloud.update(first.id, {**first.properties, 'name': name},
                              False, 0)
            self.update(sized(count))
            outputs = self.stack.outputs()
            self.assertEqual([name, '1', '2'][:count], outputs['names'])
            self.assertEqual(set(self.ids().values()),
                             set(outputs['refs'].values()))

    def test_rows_do_not_pile_up(self):
        def rows():
            # Heat itself leaves the outer template of a failed update behind.
            return [self.query(f'SELECT count(*) FROM {part}') for part in (
                'sync_point', 'resource',
                "raw_template WHERE template NOT LIKE '%resource_def%'",
                'raw_template_files WHERE NOT EXISTS (SELECT 1 FROM '
                'raw_template WHERE files_id = raw_template_files.id)')]

        def rolled(count, limit='all', **properties):
            return group(count, member=server(**properties), policy=(
                base.rolling(max_batch_size=1, max_updated=limit)))

        # Rows of other tests' stacks could come or go meanwhile.
        self.use(self.enterContext(process.Sandbox()))
        self.create(rolled(2))
        self.update(rolled(2))
        # Heat clears up after it has reported the outcome, sync points last.
        stacks.wait_until(lambda: not self.query('SELECT 1 FROM sync_point'))
        before = rows()
        for limit in 1, 2, 3:
            self.update(rolled(3, limit, user_data='new'))
        self.update(rolled(3, image='broken'), expect='UPDATE_FAILED')
        self.update(rolled(2))
        self.update(rolled(2))
        with contextlib.suppress(TimeoutError):
            stacks.wait_until(lambda: rows() == before, 5)
        self.assertEqual(before, rows())


class InterruptionTest(StepTest):
    """Each test interrupts the growth of a group from two members to four."""

    def hold_growth(self, point, member=server):
        """Return the servers of a new stack, whose growth is being held."""
        self.create(group(2, None, member()))
        before = self.ids()
        request = self.sandbox.directory / f'{point}.hold'
        self.held = self.sandbox.directory / f'{self.stack.id}.held'
        self.addCleanup(self.held.unlink, missing_ok=True)
        request.write_text(self.held.name)
        self.update(group(4, None, member()), expect=None)
        stacks.wait_until(self.held.exists, 60)
        return before

    def crash(self, points):
        """Kill the engine while a new stack is held at each point."""
        crashed = [(self.hold_growth(point), self.stack) for point in points]
        self.restart_engine()
        return crashed

    def cancel(self):
        self.heat.actions.cancel_without_rollback(self.stack.path)
        self.stack.wait('UPDATE_FAILED')

    def finish_growth(self, *interrupted):
        for _, stack in interrupted:
            stack.update(group(4, None), expect=None)
        for before, self.stack in interrupted:
            self.stack.wait('UPDATE_COMPLETE')
            self.assertPlaced('0: 1: 2: 3:')
            self.assertKept(before)

    def run_to_its_end(self, action):
        """Run one of Heat's actions, which may fail on unfinished members."""
        getattr(self.heat.actions, action)(self.stack.path)
        stacks.wait_until(lambda: (shown := self.stack.show()).action
                          == action.upper() and shown.status != 'IN_PROGRESS',
                          60)

    def test_engine_killed_at_each_point(self):
        self.finish_growth(*self.crash(POINTS))

    def test_heats_own_traversals_after_a_kill(self):
        # Here the members' records name a template that is not the stack's.
        checked, suspended, (before, stock), (_, deleted) = self.crash(
            ['stored'] * 4)
        stock.update(base.stock_group(3), expect=None)
        self.heat.stacks.delete(deleted.path)
        for (_, self.stack), actions in ((checked, ['check']),
                                         (suspended, ['suspend', 'resume'])):
            self.cancel()
            for action in actions:
                self.run_to_its_end(action)
        self.finish_growth(checked, suspended)

        deleted.wait_for_action('DELETE')
        self.assertEqual([], self.cloud.existing(deleted.id))
        self.stack = stock
        stock.wait('UPDATE_COMPLETE')
        self.assertPlaced('0: 1: 2:')
        self.assertKept(before)

    def test_cancelled_at_each_point(self):
        for point in POINTS:
            before = self.hold_growth(point)
            self.cancel()
            self.held.unlink()
            self.finish_growth((before, self.stack))

    def test_overtaken_at_each_point(self):
        for point in POINTS:
            before = self.hold_growth(point)
            self.update(group(3, None), expect=None)
            self.held.unlink()
            self.stack.wait('UPDATE_COMPLETE')
            self.assertPlaced('0: 1: 2:')
            self.assertKept(before)

    def test_rolled_back_before_and_while_the_members_start(self):
        for point in 'stored', 'starting':
            before = self.hold_growth(point, node)
            self.heat.actions.cancel_update(self.stack.path)
            stacks.wait_until(lambda: self.stack.show().action == 'ROLLBACK')
            self.held.unlink()
            self.stack.wait('ROLLBACK_COMPLETE')
            self.assertEqual(before, self.ids())

    def test_deleted_before_and_while_the_members_start(self):
        for point in 'planned', 'stored', 'starting':
            self.hold_growth(point)
            self.heat.stacks.delete(self.stack.path)
            stacks.wait_until(lambda: self.stack.show().stack_status
                              != 'UPDATE_IN_PROGRESS')
            self.held.unlink()
            self.stack.wait_for_action('DELETE')
            self.assertPlaced('')

    def test_heats_own_traversals_keep_a_member_that_waits_its_turn(self):
        template = group(2, None, node(), policy=base.rolling(pause_time=600))
        self.create(template)
        files = base.node_files(user_data='new')
        self.update(template, files=files, expect=None)
        stacks.wait_until(self.destroyed, 60)
        self.stack.nested('group').wait('UPDATE_COMPLETE')
        self.cancel()
        before = self.ids()
        for action in 'check', 'suspend', 'resume':
            self.run_to_its_end(action)
        self.assertEqual(before, self.ids())
        self.update(group(2, None, node()), files=files)
        self.assertEqual(['0', '1'], self.destroyed())
