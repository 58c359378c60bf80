"""Runs the plugin's phases the way stack.sh does, against stand-ins."""

import os
import pathlib
import subprocess

import fixtures
import testtools

STAND_INS = pathlib.Path(__file__).resolve().with_name('stand_ins.sh')
PLUGIN = STAND_INS.parents[2] / 'devstack'

STACK = ('stack pre-install', 'stack install', 'stack post-config',
         'stack extra', 'stack test-config')

# Heat's plugin sets HEAT_CONF only after every plugin's settings are read.
_DRIVER = '''
set -o errexit -o nounset
stand_ins=$1 plugin=$2
shift 2
source "$stand_ins"
source "$plugin/settings"
if is_plugin_enabled heat; then
    HEAT_CONF=$DEST/heat.conf
fi
for phase in "$@"; do
    source "$plugin/plugin.sh" $phase
done
'''


class PluginTest(testtools.TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.dest = pathlib.Path(self.useFixture(fixtures.TempDir()).path)
        self.heat_conf = self.dest / 'heat.conf'
        self.heat_conf.write_text('[DEFAULT]\ndebug = True\n')
        (self.dest / 'calls').touch()
        self.environment = {
            'PATH': os.environ['PATH'],
            'DEST': str(self.dest),
            'DEVSTACK_PLUGINS': ',heat,heat-zonegroup',
            'ENABLED_SERVICES': 'key,n-api,h-api,h-eng',
        }

    def succeed(self, *phases: str, **settings: str) -> None:
        result = self._run(phases, settings)
        self.assertEqual((0, ''), (result.returncode, result.stderr))

    def fail_with(self, message: str, *phases: str, **settings: str) -> None:
        result = self._run(phases, settings)
        self.assertIn(message, result.stderr)
        self.assertNotEqual(0, result.returncode)

    def calls(self) -> list[str]:
        return (self.dest / 'calls').read_text().splitlines()

    def _run(self, phases: tuple[str, ...],
             settings: dict[str, str]) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ['bash', '-c', _DRIVER, 'stack.sh', STAND_INS, PLUGIN, *phases],
            env=self.environment | settings, stdin=subprocess.DEVNULL,
            capture_output=True, text=True, check=False)
