"""Find a group's records in Heat's database."""

from typing import Any, Optional

from heat.engine import resource, stack
from heat.objects import resource as db
from heat.objects import stack as stack_object


def stack_record(context: Any, stack_id: str) -> Optional[stack_object.Stack]:
    """Return the current record of a stack, without its template."""
    return stack_object.Stack.get_by_id(context, stack_id, eager_load=False)


def resource_record(context: Any, stack_id: str, name: str,
                    ) -> Optional[db.Resource]:
    return db.Resource.get_all_by_stack(
        context, stack_id, {'name': name}).get(name)


def is_being_changed(group: resource.Resource) -> bool:
    """Return whether a stack operation is updating or deleting the group."""
    record = db.Resource.get_obj(group.context, group.id, refresh=True,
                                 fields=('action', 'status'))
    return (record.action in (group.UPDATE, group.DELETE)
            and record.status != group.COMPLETE)


def root_record(group: resource.Resource) -> stack_object.Stack:
    return stack_record(group.context, group.stack.root_stack_id())


def is_overtaken(group: resource.Resource) -> bool:
    """Return whether the group's stack has stopped or begun another action."""
    record = stack_record(group.context, group.stack.id)
    return (record is None
            or record.current_traversal != group.stack.current_traversal)


def live_stack_id(draft: stack.Stack) -> Optional[str]:
    """Return the ID of the stack that a validation or dry run would update.

    Heat builds such a draft without an ID. One that it cloned from a live
    stack has that stack's traversal, and its ID in a pseudo parameter; one
    that it parsed from a nested template is known only by its place in its
    parent.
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
    owner = live_record(parent_of(draft), draft.parent_resource_name)
    record = owner and stack_record(draft.context, owner.physical_resource_id)
    return record and record.id


def live_record(draft: stack.Stack, name: str,
                ) -> Optional[db.Resource]:
    """Return the live resource behind one in a draft, if it was created."""
    stack_id = live_stack_id(draft)
    record = stack_id and resource_record(draft.context, stack_id, name)
    return record if record and record.physical_resource_id else None


def parent_of(nested: stack.Stack) -> stack.Stack:
    return nested.parent_resource._stack()
