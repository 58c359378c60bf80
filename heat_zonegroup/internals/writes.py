"""Every write that the plugin itself makes to Heat's records.

Heat's own code stores a traversal, and lease.py keeps a row of its own.
"""

from collections.abc import Mapping, Sequence, Set
from typing import Any, Optional

from heat.common.context import RequestContext
from heat.objects import raw_template
from heat.objects import resource as db
from oslo_db import exception as db_exception
from oslo_log import log as logging
import sqlalchemy

from ..planning import standing
from . import database, records

LOG = logging.getLogger(__name__)

_Resource = database.models.Resource


def discard_replacement(context: RequestContext, record_id: int) -> None:
    """Make Heat go on from a member's old resource, not its replacement.

    Heat prefers the newer of the two unless it has failed, and would delete
    the old one even when that is exactly what the template asks for.
    """
    db.Resource.update_by_id(context, record_id, {
        'status': standing.FAILED,
        'status_reason': 'The replacement is no longer wanted'})


def mark_for_replacement(context: RequestContext, record_id: int) -> None:
    """Do to a dead server what "mark unhealthy" does."""
    db.Resource.update_by_id(context, record_id, {
        'action': standing.CHECK, 'status': standing.FAILED,
        'status_reason': 'Nova reports that the server is gone or in ERROR'})


def clear_failed_checks(reasons: Mapping[int, str]) -> None:
    """Keep Heat from replacing resources for a check that failed or broke off.

    reasons holds each record's reason, so that a mark made since it was read
    stands. No live engine holds the lock of one that broke off.
    """
    for record_id, reason in reasons.items():
        database.write(_update(
            _Resource.id == record_id, _Resource.action == standing.CHECK,
            _Resource.status_reason == reason,
            status=standing.COMPLETE, engine_id=None,
            status_reason='Its last check is no reason to replace it'))


def purge_deleted(context: RequestContext, nested_id: str) -> None:
    """Drop the records of deleted members, as Heat does after a traversal."""
    db.Resource.purge_deleted(context, nested_id)


def carry_over(template_id: int, rows: Sequence[records.Progress]) -> None:
    """Record that members are built from a template that changes none.

    That frees their old template, and drops their cached attributes as a
    visit would. Heat deletes a record whose template is not that of the
    traversal that visits it, so one that another traversal has reached since
    it was read is left as it is. The atomic key stays, so that an engine that
    has only read the record can still write it.
    """
    if rows:
        database.write(_update(
            _Resource.id.in_([row.id for row in rows]),
            _Resource.current_template_id.in_(
                {row.template_id for row in rows}),
            _Resource.engine_id.is_(None), current_template_id=template_id))
        _drop_cached_attributes(rows)


def lasting_templates(context: RequestContext, nested_id: str,
                      template_ids: Mapping[int, int]) -> dict[int, int]:
    """Replace the ID of each template that a stack uses by that of a copy.

    Heat deletes a template along with the last record that was built from it.
    """
    used = records.templates_in_use(nested_id) & set(template_ids.values())
    copies = {
        template_id: raw_template.RawTemplate.create(context, {
            'template': stored.body, 'environment': stored.environment,
            'files_id' if isinstance(stored.files, int) else 'files':
            stored.files}).id
        for template_id, stored in records.templates(used).items()}
    return {name: copies.get(template_id, template_id)
            for name, template_id in template_ids.items()}


def delete_unused_templates(context: RequestContext, nested_id: str,
                            template_ids: Set[Optional[int]]) -> None:
    """Delete those of a stack's old templates that nothing uses any more."""
    try:
        in_use = records.templates_in_use(nested_id)
        for template_id in template_ids - {None, *in_use}:
            raw_template.RawTemplate.delete(context, template_id)
    except db_exception.DBError as error:
        # A row too many is no reason to fail the members' work.
        LOG.warning('Stack %s: could not delete an old template: %r',
                    nested_id, error)


def forget_cached_attributes(stack_id: Optional[str],
                             name: str) -> None:
    """Make a resource, and each template around it, be read afresh."""
    while stack_id is not None:
        _drop_cached_attributes(records.progress(stack_id, [name]))
        owner = records.stack(stack_id)
        if owner is None:
            break
        stack_id, name = owner.owner_id, owner.parent_resource_name


def _drop_cached_attributes(rows: Sequence[records.Progress]) -> None:
    cache = database.models.ResourcePropertiesData
    if cached := [row.attributes_id for row in rows if row.attributes_id]:
        database.write(
            _update(_Resource.attr_data_id.in_(cached), attr_data_id=None),
            sqlalchemy.delete(cache).where(cache.id.in_(cached)))


def _update(*conditions: Any, **values: Any) -> Any:
    return sqlalchemy.update(_Resource).where(*conditions).values(**values)
