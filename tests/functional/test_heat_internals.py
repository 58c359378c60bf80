"""Pin what the plugin relies on in Heat, and the wall that contains it."""

import ast
import inspect
import pathlib
import subprocess
import sys

from heat.engine import check_resource, stack, status
import testtools

from heat_zonegroup.internals import compatibility
from heat_zonegroup.planning import standing
from tests.functional import base
from tools.sandbox import process

PACKAGE = process.REPOSITORY / 'heat_zonegroup'
HEAT = pathlib.Path(stack.__file__).parents[1]

# Attributes of instances, which no import can check, and where Heat sets them.
PRIVATE_ATTRIBUTES = {
    '_data': 'engine/resource.py',
    '_nested': 'engine/resources/stack_resource.py',
    '_outputs': 'engine/resources/stack_resource.py',
    '_resources': 'engine/stack.py',
    '_stored_properties_data': 'engine/resource.py',
    '_lock': 'engine/service.py',
}
NAMED_TUPLE_METHODS = {'_asdict', '_fields', '_make', '_replace'}


def printed_by(program):
    return subprocess.check_output([sys.executable, '-c', program],
                                   cwd=process.REPOSITORY, text=True).strip()


def nodes(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, kind)]


def borrowed_private_names(path):
    """Return the private attributes that a module uses and does not define."""
    attributes = nodes(path, ast.Attribute)
    own = {node.name for node in nodes(path, ast.FunctionDef)}
    own |= {node.attr for node in attributes
            if isinstance(node.ctx, ast.Store)} - PRIVATE_ATTRIBUTES.keys()
    overridden = {node.attr for node in attributes
                  if ast.unparse(node.value) == 'super()'}
    return {node.attr for node in attributes if node.attr.startswith('_')
            and not node.attr.startswith('__')
            } - (own - overridden) - NAMED_TUPLE_METHODS


class HeatInternalsTest(testtools.TestCase):

    def test_heat_has_all_that_is_needed(self):
        self.assertEqual([], compatibility.missing())

    def test_private_attributes_keep_their_names(self):
        for name, source in PRIVATE_ATTRIBUTES.items():
            text = (HEAT / source).read_text()
            if name != '_lock' or 'class ThreadGroup(' in text:
                self.assertIn(f'self.{name} = ', text)

    def test_actions_and_statuses_keep_their_words(self):
        for word in (standing.INIT, standing.CREATE, standing.UPDATE,
                     standing.DELETE, *standing.HIDE_THE_LAST_OUTCOME):
            self.assertIn(word, status.ResourceStatus.ACTIONS)
        self.assertEqual(
            {standing.IN_PROGRESS, standing.COMPLETE, standing.FAILED},
            set(status.ResourceStatus.STATUSES))

    def test_reasons_for_an_interruption_keep_their_words(self):
        self.assertIn(standing.ENGINE_LOST, inspect.getsource(check_resource))
        self.assertIn(standing.CANCELLED.replace('UPDATE', '%(action)s'),
                      (HEAT / 'engine/worker.py').read_text())

    def test_heat_asks_for_the_leaves_once_after_making_sync_points(self):
        source = inspect.getsource(stack)
        self.assertEqual(1, source.count('.leaves()'))
        before = source.partition('self.convergence_dependencies.leaves()')[0]
        self.assertIn('sync_point.create(', before.rpartition(' def ')[2])


class PackageTest(testtools.TestCase):

    def test_only_internals_uses_private_names_and_each_is_pinned(self):
        pinned = {name.rpartition('.')[2] for name in compatibility.NEEDED}
        for path in PACKAGE.rglob('*.py'):
            allowed = ({*pinned, *PRIVATE_ATTRIBUTES}
                       if path.parent.name == 'internals' else set())
            self.assertEqual(set(), borrowed_private_names(path) - allowed,
                             path)

    def test_planning_imports_nothing_from_heat(self):
        modules = ', '.join(
            '.'.join(path.relative_to(PACKAGE.parent).with_suffix('').parts)
            for path in PACKAGE.glob('planning/**/[a-z]*.py'))
        loaded = printed_by(f'import sys, {modules}; print(*sys.modules)')
        self.assertEqual([], [name for name in loaded.split()
                              if name.startswith(('heat.', 'oslo'))])

    def test_plugin_loads_outside_heat_engine(self):
        self.assertEqual('OS::Contrib::ZonedResourceGroup', printed_by(
            'import heat_zonegroup; '
            'print(*heat_zonegroup.resource_mapping())'))

    def test_siblings_are_imported_as_modules(self):
        packages = {path.parent.name for path in PACKAGE.rglob('__init__.py')}
        for path in PACKAGE.rglob('*.py'):
            for node in nodes(path, ast.ImportFrom):
                if node.level and node.module:
                    self.assertIn(node.module.rpartition('.')[2], packages)


class UnsupportedHeatTest(base.SandboxTest):

    def test_engine_starts_and_refuses_any_change_but_a_delete(self):
        self.use(self.enterContext(process.Sandbox()))
        self.create(base.group(2))
        # A plugin that loads first takes away a class that ours imports.
        (self.sandbox.directory / 'plugins/a_newer_heat.py').write_text(
            'from heat.scaling import cooldown\n'
            'from heat.engine.resources.aws.autoscaling import '
            'autoscaling_group\n'
            'del cooldown.CooldownMixin\n')
        self.restart_engine()
        for action in self.update, self.create:
            self.assertRefused('lacks or has changed heat.scaling.cooldown',
                               action, base.group(1))
        self.assertPlaced('0:az1 1:az2')
        self.stack.delete()
        self.assertPlaced('')
