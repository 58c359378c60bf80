"""Checking, installing, configuring and cleaning."""

import configparser

from tests.devstack import base

DEFAULTS = ('/usr/lib64/heat,/usr/lib/heat,'
            '/usr/local/lib/heat,/usr/local/lib64/heat')


class OrderTest(base.PluginTest):
    def test_accepts_other_plugins_in_between(self) -> None:
        self.succeed('stack pre-install',
                     DEVSTACK_PLUGINS=',a,heat,b,heat-zonegroup,heat-ui')

    def test_stops_without_heat(self) -> None:
        self.fail_with("needs Heat's plugin", *base.STACK,
                       DEVSTACK_PLUGINS=',heat-ui,heat-zonegroup',
                       ENABLED_SERVICES='key')
        self.assertEqual([], self.calls())

    def test_stops_if_heat_comes_later(self) -> None:
        self.fail_with("has to follow Heat's plugin", *base.STACK,
                       DEVSTACK_PLUGINS=',heat-ui,heat-zonegroup,heat')
        self.assertEqual([], self.calls())


class InstallTest(base.PluginTest):
    def test_installs_the_checkout(self) -> None:
        self.succeed(*base.STACK)
        self.assertEqual(
            [f'setup_develop {self.dest}/heat-zonegroup'], self.calls())

    def test_installs_another_checkout(self) -> None:
        self.succeed(*base.STACK, HEAT_ZONEGROUP_DIR='/src')
        self.assertEqual(['setup_develop /src'], self.calls())
        self.assertIn(',/src/etc/plugins\n', self.heat_conf.read_text())

    def test_leaves_a_node_without_an_engine_alone(self) -> None:
        self.succeed(*base.STACK, ENABLED_SERVICES='n-cpu,h-api')
        self.assertEqual([], self.calls())
        self.assertNotIn('plugin_dirs', self.heat_conf.read_text())

    def test_unstack_changes_nothing(self) -> None:
        self.succeed(*base.STACK)
        before = self.calls(), self.heat_conf.read_text()
        self.succeed('unstack')
        self.assertEqual(before, (self.calls(), self.heat_conf.read_text()))

    def test_clean_uninstalls(self) -> None:
        self.succeed('clean', GLOBAL_VENV='False', DEVSTACK_VENV='/venv')
        self.assertEqual(
            ['pip_uninstall heat-zonegroup from system'], self.calls())

    def test_clean_uninstalls_from_the_global_virtualenv(self) -> None:
        self.succeed('clean', GLOBAL_VENV='True', DEVSTACK_VENV='/venv')
        self.assertEqual(
            ['pip_uninstall heat-zonegroup from /venv'], self.calls())


class PluginDirsTest(base.PluginTest):
    def setUp(self) -> None:
        super().setUp()
        self.ours = f'{self.dest}/heat-zonegroup/etc/plugins'

    def set_dirs(self, value: str) -> None:
        self.heat_conf.write_text(f'[DEFAULT]\nplugin_dirs = {value}\n')

    def dirs(self) -> str:
        parser = configparser.ConfigParser()
        parser.read(self.heat_conf)
        return parser['DEFAULT']['plugin_dirs']

    def test_keeps_the_defaults(self) -> None:
        self.succeed('stack post-config')
        self.assertEqual(f'{DEFAULTS},{self.ours}', self.dirs())

    def test_keeps_other_entries(self) -> None:
        self.set_dirs('/a, /b')
        self.succeed('stack post-config')
        self.assertEqual(f'/a,/b,{self.ours}', self.dirs())

    def test_respects_an_empty_list(self) -> None:
        self.set_dirs('')
        self.succeed('stack post-config')
        self.assertEqual(self.ours, self.dirs())

    def test_is_not_fooled_by_a_similar_entry(self) -> None:
        self.set_dirs(f'{self.ours}-old')
        self.succeed('stack post-config')
        self.assertEqual(f'{self.ours}-old,{self.ours}', self.dirs())

    def test_takes_other_directories(self) -> None:
        self.succeed('stack post-config', HEAT_ZONEGROUP_DEFAULT_DIRS='/a',
                     HEAT_ZONEGROUP_PLUGIN_DIR='/b')
        self.assertEqual('/a,/b', self.dirs())

    def test_can_run_twice(self) -> None:
        self.succeed(*base.STACK, *base.STACK)
        self.assertEqual(f'{DEFAULTS},{self.ours}', self.dirs())

    def test_recovers_from_a_value_in_local_conf(self) -> None:
        self.succeed('stack post-config')
        self.set_dirs('/a')
        self.succeed('stack extra', 'stack extra')
        self.assertEqual(f'/a,{self.ours}', self.dirs())
        self.assertEqual(
            ['restart_service devstack@h-eng.service'], self.calls())

    def test_clean_restores_the_file(self) -> None:
        before = self.heat_conf.read_text()
        self.succeed(*base.STACK, 'clean', 'clean')
        self.assertEqual(before, self.heat_conf.read_text())

    def test_clean_keeps_other_entries(self) -> None:
        self.set_dirs(f'/a,{self.ours},{self.ours}-old')
        self.succeed('clean')
        self.assertEqual(f'/a,{self.ours}-old', self.dirs())

    def test_clean_restores_an_empty_list(self) -> None:
        self.set_dirs(self.ours)
        self.succeed('clean')
        self.assertEqual('', self.dirs())

    def test_clean_after_heat_has_removed_the_file(self) -> None:
        self.heat_conf.unlink()
        self.succeed('clean')
        self.assertFalse(self.heat_conf.exists())

    def test_clean_without_heat(self) -> None:
        self.succeed('clean', DEVSTACK_PLUGINS=',heat-zonegroup',
                     ENABLED_SERVICES='key')
        self.assertEqual([], self.calls())
