"""What the tests of health share."""

from tests.functional import base
from tests.functional.test_scaling import policy
from tools import stacks

POLICIES = {'up': policy(1), 'down': policy(-1)}
WEBHOOK = {'repair': policy(0)}
_OUTCOMES = 'Scaled', 'Repaired', 'Scaling failed', 'Signal ignored'


def repairing(count, **properties):
    """Return a group with auto_repair, and its webhook called "repair"."""
    return base.group(count, auto_repair=True, beside=WEBHOOK, **properties)


class HealthTest(base.SandboxTest):

    def lose(self, *names):
        for name in names:
            self.cloud.delete(self.ids()[name])

    def set_status(self, name, status, task_state=None):
        self.cloud.set_status(self.ids()[name], status, task_state)

    def outcomes(self):
        return [event for event in self.stack.events('group')
                if event.startswith(_OUTCOMES)]

    def signal(self, name):
        """Signal a policy, and return the event that says how it went."""
        done = len(self.outcomes())
        self.stack.signal(name)
        outcome, = stacks.wait_until(lambda: self.outcomes()[done:], 60)
        return outcome

    def check(self, expect='CHECK_FAILED'):
        """Check the stack, and wait for every resource to have its verdict."""
        self.heat.actions.check(self.stack.path)
        stacks.wait_until(lambda: self.stack.show().action == 'CHECK')
        self.stack.wait(expect)
        stacks.wait_until(lambda: not any(
            resource.resource_status.endswith('IN_PROGRESS') for resource
            in self.heat.resources.list(self.stack.path, nested_depth=3)), 60)

    def details(self, key):
        """Return one field of member_details, as "resource show" has it."""
        shown = self.heat.resources.get(self.stack.path, 'group').attributes
        return {name: member[key]
                for name, member in shown['member_details'].items()}

    def assertReplaced(self, names, before):
        """Check that the members are the same, and these have new servers."""
        after = self.ids()
        self.assertEqual(sorted(before), sorted(after))
        self.assertEqual(names, sorted(
            name for name in after if after[name] != before[name]))
