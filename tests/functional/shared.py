"""Templates and steps that several topics need."""

from heatclient.common import template_utils

from tools import stacks
from tools.sandbox import process


def example(name):
    """Return the arguments that create or update a stack from an example."""
    files, template = template_utils.get_template_contents(
        str(process.REPOSITORY / 'examples' / f'{name}.yaml'))
    return {'template': template, 'files': files}


def scaling_policy(adjustment):
    """Return a policy called "policy", to go beside the group."""
    return {'policy': {'type': 'OS::Heat::ScalingPolicy', 'properties': {
        'auto_scaling_group_id': {'get_resource': 'group'},
        'adjustment_type': 'change_in_capacity',
        'scaling_adjustment': adjustment}}}


def scale(stack):
    """Signal the stack's policy for the first time, and return the outcome."""
    stack.signal('policy')
    return stacks.wait_until(lambda: [
        event for event in stack.events('group')
        if event.startswith(('Scaled', 'Scaling failed'))])[0]
