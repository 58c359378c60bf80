"""Pin what the plugin relies on in Heat, for each release that is tested."""

import ast
import inspect
import pathlib
import subprocess
import sys

from heat.engine import constraints, parent_rsrc, stack
from heat.engine.resources.openstack.heat import resource_group
from heat.rpc import client
from heat.scaling import cooldown
import testtools

from tools.sandbox import process

PACKAGE = process.REPOSITORY / 'heat_zonegroup'

# The private methods that the plugin calls or overrides, and their arguments.
PRIVATE_METHODS = {
    resource_group.ResourceGroup: {
        '_add_event': 'action status reason',
        '_add_output_defns_to_template': 'tmpl resource_names',
        '_attribute_output_name': 'attr_path',
        '_check_status_complete': 'expected_action cookie',
        '_current_skiplist': '',
        '_needs_update': 'after before after_props before_props '
                         'prev_resource check_init_complete',
        '_nested_output_defns': 'resource_names get_attr_fn get_res_fn',
        '_parse_nested_stack':
            'stack_name child_template child_params timeout_mins adopt_data',
        '_resolve_attribute': 'name',
        '_resource_names': 'size',
        '_try_rollback': '',
        '_update_timeout': 'batch_cnt pause_sec'},
    client.EngineClient: {
        '_update_stack': 'ctxt stack_identity template params files args '
                         'environment_files files_container template_id'},
    cooldown.CooldownMixin: {
        '_check_scaling_allowed': 'cooldown',
        '_finished_scaling': 'cooldown cooldown_reason size_changed'},
    constraints.AllowedValues: {'_is_valid': 'value schema context'},
    parent_rsrc.ParentResourceProxy: {'_stack': ''},
}


def printed_by(program):
    return subprocess.check_output([sys.executable, '-c', program],
                                   cwd=process.REPOSITORY, text=True).strip()


class HeatInternalsTest(testtools.TestCase):

    def test_private_methods_keep_their_arguments(self):
        for owner, methods in PRIVATE_METHODS.items():
            for name, arguments in methods.items():
                self.assertEqual(
                    ['self', *arguments.split()],
                    list(inspect.signature(getattr(owner, name)).parameters))

    def test_engine_prepares_updates_with_the_same_arguments(self):
        # Read, because importing it would start a concurrency backend.
        source = pathlib.Path(stack.__file__).with_name('service.py')
        method, = (node for node in ast.walk(ast.parse(source.read_text()))
                   if getattr(node, 'name', '') == '_prepare_stack_updates')
        self.assertEqual(
            'self cnxt current_stack template params environment_files files '
            'files_container args template_id',
            ' '.join(argument.arg for argument in method.args.args))

    def test_heat_asks_for_the_leaves_once_after_making_sync_points(self):
        source = inspect.getsource(stack)
        self.assertEqual(1, source.count('.leaves()'))
        before = source.partition('self.convergence_dependencies.leaves()')[0]
        self.assertIn('sync_point.create(', before.rpartition(' def ')[2])

    def test_thread_manager_of_a_signal_leaves_no_timer_running(self):
        self.assertEqual('[]', printed_by(
            'from tools.sandbox import engine; '
            'from heat_zonegroup.internals import traversal as pace; '
            'print([timer for group in pace.new_thread_manager().groups.'
            'values() for timer in group.timers])'))


class PackageTest(testtools.TestCase):

    def test_planning_imports_nothing_from_heat(self):
        modules = ', '.join(p.stem for p in PACKAGE.glob('planning/[a-z]*.py'))
        loaded = printed_by(f'from heat_zonegroup.planning import {modules}; '
                            'import sys; print(*sys.modules)')
        self.assertEqual([], [name for name in loaded.split()
                              if name.startswith(('heat.', 'oslo'))])

    def test_plugin_loads_outside_heat_engine(self):
        self.assertEqual('OS::Contrib::ZonedResourceGroup', printed_by(
            'from heat_zonegroup import resource as group; '
            'print(*group.resource_mapping())'))

    def test_siblings_are_imported_as_modules(self):
        sources = {node.module for path in PACKAGE.rglob('*.py')
                   for node in ast.walk(ast.parse(path.read_text()))
                   if isinstance(node, ast.ImportFrom) and node.level}
        self.assertEqual({None, 'planning'}, sources)
