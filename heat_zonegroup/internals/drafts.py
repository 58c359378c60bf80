"""Drafts: the stacks that Heat parses, and never stores, to judge a request.

A draft has no ID, so finding the live stack that it stands for takes care.
"""

from typing import Optional

from heat.engine import resource, stack, template
from heat.engine.resources import stack_resource
from heat.objects import resource as db

from . import base, records


def parse(group: base.GroupBase, members: template.Template) -> stack.Stack:
    """Parse a nested template that has its files and environment.

    Heat's own way also lists every live member, to count them.
    """
    draft = stack.Stack(
        group.context, f'{group.stack.name}-{group.name}', members,
        owner_id=group.stack.id or group.name, parent_resource=group.name,
        nested_depth=group._child_nested_depth(),
        stack_user_project_id=group.stack.stack_user_project_id)
    draft.set_parent_stack(group.stack)
    return draft


def inside(holder: stack_resource.StackResource) -> Optional[stack.Stack]:
    """Parse the stack in a draft's resource, with all of a group's members."""
    if 'resource_def' in holder.properties:
        # The stock group's own method parses one member, whatever the count.
        return stack_resource.StackResource.get_nested_parameters_stack(holder)
    return holder.get_nested_parameters_stack()


def is_of_an_update(draft: stack.Stack) -> bool:
    while draft.id is None and draft.parent_resource is not None:
        draft = _parent_of(draft)
    return draft.id is not None


def holder_of(draft: stack.Stack) -> Optional[resource.Resource]:
    """Return the resource, in a draft too, for which one was parsed."""
    if draft.id is not None or draft.parent_resource is None:
        return None
    return _parent_of(draft)[draft.parent_resource_name]


def live_stack_id(draft: stack.Stack) -> Optional[str]:
    """Return the ID of the stack that a validation or dry run would update.

    A draft that Heat cloned from a live stack has that stack's traversal, and
    its ID in a pseudo parameter. One that it parsed from a nested template is
    known only by its place in its parent.
    """
    if draft.id is not None:
        return str(draft.id)
    if draft.current_traversal is not None:
        # An ID in a HOT template, and an ARN in a CloudFormation one.
        reference: str = draft.parameters[draft.parameters.PARAM_STACK_ID]
        return reference.rpartition('/')[2]
    # Heat sets convergence on a stack that it is about to create.
    if draft.convergence or draft.parent_resource is None:
        return None
    owner = live_record(_parent_of(draft), draft.parent_resource_name)
    found = owner and records.stack(owner.physical_resource_id)
    return found and found.id


def live_record(draft: stack.Stack, name: str) -> Optional[db.Resource]:
    """Return the live resource behind one in a draft, if it was created."""
    stack_id = live_stack_id(draft)
    record = stack_id and records.resource(draft.context, stack_id, name)
    return record if record and record.physical_resource_id else None


def _parent_of(nested: stack.Stack) -> stack.Stack:
    return nested.parent_resource._stack()
