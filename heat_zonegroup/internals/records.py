"""Read a group's rows in Heat's database, a few queries for the whole group.

Heat's own objects load every column and relation of a row, which takes
seconds for a large group. These queries ask only for what is needed.
"""

import calendar
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple, Optional

from heat.common import crypt, exception
from heat.common.context import RequestContext
from heat.engine import resource as heat_resource
from heat.objects import resource as db
import sqlalchemy

from ..planning import standing
from . import database, nested_template

models = database.models
_Resource, _Stack, _Event = models.Resource, models.Stack, models.Event
_Properties = models.ResourcePropertiesData

_IS_ACTIVE = sqlalchemy.not_(sqlalchemy.and_(
    _Resource.action == standing.DELETE,
    _Resource.status == standing.COMPLETE))


class Stack(NamedTuple):
    """The row of a stack, without its template and its graph."""

    id: str
    action: str
    status: str
    raw_template_id: int
    prev_raw_template_id: Optional[int]
    current_traversal: str
    owner_id: Optional[str]
    parent_resource_name: str
    status_reason: str


class InnerStack(NamedTuple):
    """A stack at any depth inside a member."""

    member: str
    # The member's own stack, which may be this one.
    top_id: str
    # The names of the resources above it, from the member's down.
    path: str
    action: str
    status: str


class Progress(NamedTuple):
    """How far a traversal has got with one record."""

    id: int
    name: str
    action: str
    template_id: int
    attributes_id: Optional[int]
    is_locked: bool


class Template(NamedTuple):
    body: Mapping[str, Any]
    environment: Mapping[str, Any]
    # The files, or the ID under which Heat stores them.
    files: Any


class SyncPoint(NamedTuple):
    entity_id: str
    atomic_key: int
    input_data: Mapping[str, Any]


class Event(NamedTuple):
    stack_id: str
    resource_name: str
    physical_id: str
    action: str
    status: str


def stack(stack_id: Optional[str]) -> Optional[Stack]:
    """Return a stack as it is now, unless it does not exist."""
    rows = database.read(sqlalchemy.select(
        *(getattr(_Stack, column) for column in Stack._fields),
    ).where(_Stack.id == stack_id, _Stack.deleted_at.is_(None)))
    return Stack._make(rows[0]) if rows else None


def sync_point(stack_id: str, traversal_id: str) -> Optional[SyncPoint]:
    """Return the sync point that a stack has for itself in a traversal."""
    table = models.SyncPoint
    rows = database.read(
        sqlalchemy.select(table.entity_id, table.atomic_key, table.input_data)
        .where(table.entity_id == stack_id,
               table.traversal_id == traversal_id))
    return SyncPoint._make(rows[0]) if rows else None


def root_stack(group: heat_resource.Resource) -> Stack:
    root = stack(group.stack.root_stack_id())
    assert root is not None
    return root


def enclosing_group(part: heat_resource.Resource,
                    ) -> Optional[tuple[nested_template.RawTemplate, str]]:
    """Return the nearest zoned group's template, and the member's name."""
    stack_id, name = part.stack.id, part.name
    while found := stack(stack_id):
        body = template(found.raw_template_id).body
        if nested_template.STATE_OUTPUT in (body.get('outputs') or ()):
            return body, name
        stack_id, name = found.owner_id, found.parent_resource_name
    return None


def resource(context: RequestContext, stack_id: str, name: str,
             ) -> Optional[db.Resource]:
    return db.Resource.get_all_by_stack(
        context, stack_id, {'name': name}).get(name)


def refreshed(group: heat_resource.Resource) -> db.Resource:
    """Return a resource's own record as it is now."""
    return db.Resource.get_obj(group.context, group.id, refresh=True)


def inner_stacks(nested_id: str,
                 with_deleted: bool = False) -> dict[str, InnerStack]:
    """Return the stacks inside the members, in a query for each depth."""
    found: dict[str, InnerStack] = {}
    owners = [nested_id]
    while owners:
        query = sqlalchemy.select(
            _Stack.id, _Stack.owner_id, _Stack.parent_resource_name,
            _Stack.action, _Stack.status).where(_Stack.owner_id.in_(owners))
        if not with_deleted:
            query = query.where(_Stack.deleted_at.is_(None))
        owners = []
        for stack_id, owner_id, name, *outcome in database.read(query):
            above = found.get(owner_id)
            place = ((above.member, above.top_id, f'{above.path}/{name}')
                     if above else (name, stack_id, name))
            found[stack_id] = InnerStack(*place, *outcome)
            owners.append(stack_id)
    return found


def resources(stack_ids: Collection[str],
              *conditions: Any) -> list[tuple[str, standing.Record]]:
    """Return (stack ID, record) for the resources of stacks, oldest first."""
    rows = database.read(sqlalchemy.select(
        _Resource.stack_id, _Resource.id, _Resource.name, _Resource.action,
        _Resource.status, _Resource.current_template_id,
        _Resource.physical_resource_id.label('physical_id'),
        _Resource.status_reason,
        _Resource.replaces, _Resource.created_at,
        _Properties.data, _Properties.encrypted,
    ).outerjoin(_Properties, _Properties.id == _Resource.rsrc_prop_data_id)
        .where(_Resource.stack_id.in_(stack_ids), _IS_ACTIVE, *conditions)
        .order_by(_Resource.id))
    return [(row.stack_id, standing.Record(
        row.id, row.name, row.action, row.status, row.current_template_id,
        row.physical_id, row.status_reason or '',
        (crypt.decrypted_dict(row.data) if row.encrypted else row.data) or {},
        bool(row.replaces), calendar.timegm(row.created_at.timetuple())))
        for row in rows]


def unfinished_resources(stack_ids: Collection[str],
                         ) -> list[tuple[str, standing.Record]]:
    if not stack_ids:
        return []
    return resources(list(stack_ids),
                     _Resource.status != standing.COMPLETE)


def locking_engines(nested_id: str) -> list[str]:
    """Return the engines that hold a lock at any depth of any member."""
    stack_ids = [nested_id, *inner_stacks(nested_id)]
    return [engine_id for engine_id, in database.read(
        sqlalchemy.select(_Resource.engine_id).distinct().where(
            _Resource.stack_id.in_(stack_ids),
            _Resource.engine_id.is_not(None)))]


def progress(stack_id: str,
             names: Optional[Collection[str]] = None) -> list[Progress]:
    query = sqlalchemy.select(
        _Resource.id, _Resource.name, _Resource.action,
        _Resource.current_template_id, _Resource.attr_data_id,
        _Resource.engine_id.is_not(None),
    ).where(_Resource.stack_id == stack_id, _IS_ACTIVE)
    if names is not None:
        query = query.where(_Resource.name.in_(list(names)))
    return list(map(Progress._make, database.read(query)))


def most_locks_of_one_engine(root_ids: Collection[str]) -> int:
    """Return how many threads the busiest engine spends on some stacks."""
    return max((count for count, in database.read(
        sqlalchemy.select(sqlalchemy.func.count()).where(
            _Resource.root_stack_id.in_(list(root_ids)),
            _Resource.engine_id.is_not(None)).group_by(_Resource.engine_id))),
        default=0)


def templates(template_ids: Iterable[int],
              ) -> dict[int, Template]:
    table = models.RawTemplate
    return {row.id: Template(row.template, row.environment or {},
                             row.files or row.files_id)
            for row in database.read(sqlalchemy.select(
                table.id, table.template, table.environment, table.files,
                table.files_id).where(table.id.in_(list(template_ids))))}


def template(template_id: int) -> Template:
    found = templates([template_id])
    if not found:
        raise exception.NotFound(f'Template {template_id} has been deleted.')
    return found[template_id]


def templates_in_use(stack_id: str) -> set[int]:
    owner = database.read(sqlalchemy.select(
        _Stack.raw_template_id, _Stack.prev_raw_template_id,
    ).where(_Stack.id == stack_id))
    return {template_id for row in owner + database.read(
        sqlalchemy.select(_Resource.current_template_id).distinct()
        .where(_Resource.stack_id == stack_id)) for template_id in row}


def events_about(stack_ids: Iterable[str],
                 physical_ids: Iterable[str]) -> list[Event]:
    return _events(_Event.stack_id.in_(list(stack_ids)),
                   _Event.physical_resource_id.in_(list(physical_ids)))


def events_of(stack_id: str, name: str,
              ) -> list[Event]:
    return _events(_Event.stack_id == stack_id,
                   _Event.resource_name == name)


def _events(*conditions: Any) -> list[Event]:
    return list(map(Event._make, database.read(sqlalchemy.select(
        _Event.stack_id, _Event.resource_name, _Event.physical_resource_id,
        _Event.resource_action, _Event.resource_status,
    ).where(*conditions).order_by(_Event.id))))
