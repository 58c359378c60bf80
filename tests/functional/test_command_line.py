"""The demo and the sandbox, as the README and the docs use them."""

import os
import pathlib
import re
import signal
import subprocess
import sys

import fixtures
import psutil
import testtools

from tools import stacks
from tools.sandbox import process

README = (process.REPOSITORY / 'README.md').read_text()


def readme_block(language):
    return re.search(f'```{language}\n(.*?)```', README, re.DOTALL)[1]


class CommandLineTest(testtools.TestCase):

    def setUp(self):
        super().setUp()
        self.directory = pathlib.Path(self.useFixture(fixtures.TempDir()).path)

    def start(self, *arguments):
        return subprocess.Popen(
            [sys.executable, '-Wignore', '-m', 'tools.sandbox', *arguments],
            cwd=process.REPOSITORY, text=True,
            env={**os.environ, 'TMPDIR': str(self.directory)},
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def finish(self, command, succeeds=True):
        printed, _ = command.communicate()
        self.assertEqual(succeeds, command.returncode == 0, printed)
        self.assertNotIn('Traceback', printed)
        self.assertEqual([], list(self.directory.glob('heat-sandbox-*')))
        return printed

    def write(self, text):
        path = self.directory / 'input.yaml'
        path.write_text(text)
        return path

    def test_demo_draws_the_readmes_picture(self):
        printed = self.finish(self.start('demo'))
        for frame in readme_block('text').split('\n\n'):
            self.assertIn(frame, printed)
        canary, rest = re.search(r'canary\n(.*?)\n\n(.*?)\n\n', printed,
                                 re.DOTALL).groups()
        self.assertEqual((1, 3), (canary.count('~'), rest.count('~')))
        self.assertRegex(printed, r'rebuilds it\n  az1 \| ~web1')

    def test_readmes_template_gives_the_names_in_its_comment(self):
        template = readme_block('yaml')
        printed = self.finish(self.start('run', self.write(template)))
        self.assertEqual({'web1-az1', 'web2-az2', 'web3-az3', 'web4-az1'},
                         set(re.findall(r'web\d-az\d', printed)))

    def test_bad_input_is_named(self):
        run = 'run', 'examples/zone_map.yaml'
        for arguments, words in (
            (('run', 'absent.yaml'), 'no such file'),
            ((*run, '-e', self.write('count: 3')), 'input.yaml'),
            ((*run, '--zone', 'az2=dead'), '"az2=dead"'),
        ):
            self.assertIn(words, self.finish(self.start(*arguments), False))

    def test_interrupt_while_starting_leaves_nothing_behind(self):
        command = self.start('serve')
        engine, = stacks.wait_until(lambda: [
            child for child in psutil.Process(command.pid).children()
            if 'tools.sandbox.engine' in child.cmdline()])
        command.send_signal(signal.SIGINT)
        self.finish(command, succeeds=False)
        engine.wait(60)
