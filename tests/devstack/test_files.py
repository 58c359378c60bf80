"""The shell files and the sample local.conf."""

import re
import subprocess

import testtools

from tests.devstack import base


class FilesTest(testtools.TestCase):
    def test_shellcheck_passes(self) -> None:
        result = subprocess.run(
            ['shellcheck', base.PLUGIN / 'settings', base.PLUGIN / 'plugin.sh',
             base.STAND_INS],
            capture_output=True, text=True, check=False)
        self.assertEqual((0, ''), (result.returncode, result.stdout))

    def test_the_sample_enables_heat_first(self) -> None:
        sample = (base.PLUGIN / 'local.conf').read_text()
        self.assertEqual(
            ['heat', 'heat-zonegroup'],
            re.findall(r'^enable_plugin (\S+)', sample, re.MULTILINE))

    def test_the_sample_has_a_host_for_each_zone(self) -> None:
        sample = (base.PLUGIN / 'local.conf').read_text()
        values = dict(re.findall(r'^(\w+)=(.*)', sample, re.MULTILINE))
        self.assertEqual(
            len(values['HEAT_ZONEGROUP_TEST_ZONES'].split(',')),
            int(values['NUMBER_FAKE_NOVA_COMPUTE']))

    def test_the_readme_lists_every_setting(self) -> None:
        def names(file: str) -> set[str]:
            text = (base.PLUGIN / file).read_text()
            return set(re.findall(r'HEAT_ZONEGROUP_\w+', text))

        self.assertEqual(names('settings'), names('README.md'))
