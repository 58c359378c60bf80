"""Every write that the plugin itself makes to Heat's records.

The scaling lease has a row of its own; see lease.py.
"""

from typing import Optional

from heat.common.context import RequestContext
from heat.objects import resource as db

from ..planning import standing
from . import records


def discard_replacement(context: RequestContext, record_id: int) -> None:
    """Make Heat go on from a member's old resource, not its replacement.

    Heat prefers the newer of the two unless it has failed, and would delete
    the old one even when that is exactly what the template asks for.
    """
    db.Resource.update_by_id(context, record_id, {
        'status': standing.FAILED,
        'status_reason': 'The replacement is no longer wanted'})


def end_create_attempts(context: RequestContext, nested_id: str) -> None:
    """Stop the members that are between two of Heat's tries to create them.

    Such a member is recorded as deleted, and holds no lock.
    """
    db.Resource.purge_deleted(context, nested_id)


def forget_cached_attributes(context: RequestContext, stack_id: Optional[str],
                             name: str) -> None:
    """Make a resource, and each template around it, be read afresh."""
    while stack_id is not None:
        record = records.resource(context, stack_id, name)
        if record is not None and record.attr_data_id:
            db.Resource.attr_data_delete(context, record.id,
                                         record.attr_data_id)
        owner = records.stack(context, stack_id)
        if owner is None:
            break
        stack_id, name = owner.owner_id, owner.parent_resource_name
