"""Run the commands of a page of the docs with the real client."""

import os
import re
import subprocess
import sys

from tests.functional import base
from tools import stacks
from tools.sandbox import process


class PageTest(base.SandboxTest):
    page = None

    def block(self, heading, language='sh'):
        text = (process.REPOSITORY / 'docs' / self.page).read_text()
        return re.search(rf'# {heading}\n.*?```{language}\n(.*?)```', text,
                         re.DOTALL)[1]

    def steps(self, heading, stack_name):
        """Run a section's commands, yielding what each printed as it ends."""
        variables = ''
        for command in self.block(heading).splitlines():
            if assignment := re.match(r'(\w+)=', command):
                variables += self.shell(
                    f'{variables}{command}; declare -p {assignment[1]}')
                continue
            printed = self.shell(variables + command)
            self.stack = stacks.Stack(
                self.heat, self.heat.stacks.get(stack_name).id, stack_name)
            self.stack.wait(f'{self.stack.show().action}_COMPLETE')
            yield printed

    def follow(self, heading, stack_name):
        """Run a section's commands, and return what they printed."""
        return ''.join(self.steps(heading, stack_name))

    def shell(self, script):
        environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith('OS_')},
            **self.sandbox.client_variables(), 'no_proxy': '127.0.0.1',
            'PATH': f'{sys.prefix}/bin:{os.environ["PATH"]}'}
        result = subprocess.run(['bash', '-eo', 'pipefail', '-c', script],
                                env=environment, cwd=process.REPOSITORY,
                                capture_output=True, text=True)
        self.assertEqual(0, result.returncode, result.stderr)
        return result.stdout
