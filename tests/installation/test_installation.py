"""Install the plugin in each documented way, outside the checkout."""

import pathlib
import shutil
import subprocess
import sys

import fixtures

from tests.functional import base
from tests.functional.base import group, stock_group
from tools.sandbox import process

PACKAGED = ('etc', 'heat_zonegroup', 'LICENSE', 'README.md', 'pyproject.toml',
            'setup.cfg', 'setup.py')


class InstallationTest(base.SandboxTest):

    def setUp(self):
        super().setUp()
        self.scratch = pathlib.Path(self.useFixture(fixtures.TempDir()).path)

    def run_in_scratch(self, *command):
        result = subprocess.run([str(word) for word in command], text=True,
                                cwd=self.scratch, capture_output=True)
        self.assertEqual(0, result.returncode, result.stdout + result.stderr)
        return result.stdout

    def repository(self):
        """Return a new git repository that holds the working tree."""
        (self.scratch / 'source').mkdir()
        self.run_in_scratch(
            'cp', '-r', *(process.REPOSITORY / n for n in PACKAGED), 'source')
        git = ('git', '-C', 'source', '-c', 'user.name=test',
               '-c', 'user.email=test@example.org')
        for arguments in ('init',), ('add', '.'), ('commit', '-m', 'Test'):
            self.run_in_scratch(*git, *arguments)
        return self.scratch / 'source'

    def pip(self, *arguments):
        self.run_in_scratch(sys.executable, '-m', 'pip', *arguments)

    def install(self, requirement):
        """Return the sandbox arguments that use an installed package."""
        prefix = self.scratch / 'prefix'
        self.pip('install', '--ignore-installed', '--prefix', prefix,
                 requirement)
        self.site_packages, = prefix.glob('lib/python*/site-packages')
        return {'plugin_dirs': [prefix / 'lib/heat'],
                'import_path': [self.site_packages]}

    def copy(self):
        shutil.copytree(process.REPOSITORY / 'heat_zonegroup',
                        self.scratch / 'copied/heat_zonegroup')
        return self.scratch / 'copied'

    def assertWorks(self, **sandbox_arguments):
        self.use(self.enterContext(process.Sandbox(**sandbox_arguments)))
        self.create(stock_group(1))
        self.update(group(2))
        self.assertPlaced('0: 1:az2')
        self.assertEqual([], self.destroyed())
        # Errors are caught by class, so this fails if modules load twice.
        self.assertRefused('resources.group: The group cannot shrink',
                           self.update, group(0, protected_members=[0]))

    def test_copy(self):
        self.assertWorks(plugin_dirs=[self.copy()])

    def test_git_url(self):
        self.assertWorks(**self.install(f'git+file://{self.repository()}'))

    def test_wheel_alone_and_beside_a_copy(self):
        self.pip('wheel', '--wheel-dir', 'wheels', self.repository())
        installed = self.install(*self.scratch.glob('wheels/*.whl'))
        self.assertWorks(**installed)
        both = [self.copy(), *installed['plugin_dirs']]
        self.assertWorks(**{**installed, 'plugin_dirs': both})
        self.assertWorks(**{**installed, 'plugin_dirs': both[::-1]})

        self.useFixture(fixtures.EnvironmentVariable(
            'PYTHONPATH', str(self.site_packages)))
        (self.scratch / 'etc').mkdir()
        self.run_in_scratch(
            sys.executable, '-m', 'oslo_config.generator', '--config-file',
            process.REPOSITORY / 'etc/config-generator.conf')
        sample = 'etc/zoned_group.conf.sample'
        self.assertEqual((self.scratch / sample).read_text(),
                         (process.REPOSITORY / sample).read_text())
