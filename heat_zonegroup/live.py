"""Read what a group's nested stack really holds.

The nested template says what was last asked for. After a failed or cancelled
update Heat's resource records know better: each points to the template that
built it, and a member that was being replaced has more than one.
"""

import calendar
import collections
from collections.abc import Iterable, Mapping, Sequence
import functools
import itertools
from typing import Any, NamedTuple, Optional

from heat.common import identifier
from heat.engine import status
from heat.objects import raw_template
from heat.objects import resource as db
from heat.objects import stack as stack_object

from . import lookup, nested_template, stock
from .planning import change, model, recipe, state

_Status = status.ResourceStatus

# How Heat explains an update that stopped through no fault of the member's.
_ENGINE_LOST = 'Worker went down'
_CANCELLED = 'Stack UPDATE cancelled'

_HIDE_THE_LAST_OUTCOME = (_Status.CHECK, _Status.SUSPEND, _Status.RESUME,
                          _Status.SNAPSHOT)


class Replacement(NamedTuple):
    """A resource begun for a member whose old resource is still healthy."""

    name: int
    record: db.Resource
    definition: recipe.Definition


class Group(NamedTuple):
    identity: Optional[identifier.HeatIdentifier] = None
    layout: model.Layout = model.Layout()
    definitions: change.Definitions = model.EMPTY
    undo: Optional[state.Undo] = None
    replacements: Sequence[Replacement] = ()
    # The members that failed while Heat applied the latest template.
    failures: Sequence[int] = ()


class _Version(NamedTuple):
    """One of the templates that the nested stack has had."""

    definitions: change.Definitions
    state: Optional[state.State]


def records(context: Any, nested_id: str) -> list[db.Resource]:
    found = db.Resource.get_all_active_by_stack(context, nested_id)
    return [found[record_id] for record_id in sorted(found)]


def read(context: Any, nested_id: Optional[str],
         resource_data: Mapping[str, str],
         zone_property: Optional[str] = None) -> Group:
    """Return the live group, which the stock group may have built."""
    nested = nested_id and lookup.stack_record(context, nested_id)
    if not nested:
        return Group()

    @functools.cache
    def version(template_id: int) -> _Version:
        raw = raw_template.RawTemplate.get_by_id(context, template_id).template
        return _Version(nested_template.definitions(raw),
                        nested_template.stored_state(raw))

    latest = version(nested.raw_template_id)
    by_name = collections.defaultdict(list)
    for record in records(context, nested.id):
        by_name[nested_template.member_name(record.name)].append(record)

    members, definitions = {}, {}
    for name in sorted({*latest.definitions, *by_name}):
        record = _in_effect(by_name[name])
        # A healthy member whose removal never began is still a member.
        if name not in latest.definitions and not _works(record):
            continue
        built_from = version(record.current_template_id) if record else latest
        if name not in built_from.definitions or _lost_its_engine(record):
            built_from = latest
        definition = definitions[name] = built_from.definitions[name]
        member = _as_stored(name, record, built_from, latest)
        health = _health(context, member, by_name[name], definition)
        members[name] = _with_zone(
            member._replace(health=health),
            (record and record.properties_data)
            or definition.get('properties'), zone_property)

    stored = latest.state or state.State(
        model.Layout(retired=stock.read_skiplist(resource_data)))
    return Group(
        identifier.HeatIdentifier(nested.tenant, nested.name, nested.id),
        stored.layout._replace(members=members), definitions, stored.undo,
        replacements=[
            Replacement(name, newer,
                        version(newer.current_template_id).definitions[name])
            for name, found in by_name.items()
            for newer in _begun_after_a_working_one(found)],
        failures=[name for name in members if any(
            r.status == _Status.FAILED
            and r.current_template_id == nested.raw_template_id
            for r in by_name[name])])


def describe(context: Any, nested_id: Optional[str],
             resource_data: Mapping[str, str]) -> model.Layout:
    """Return the latest template's members, each in the zone where it runs."""
    nested = nested_id and stack_object.Stack.get_by_id(context, nested_id)
    if not nested:
        return model.Layout()
    raw = nested.raw_template.template
    stored = nested_template.stored_state(raw)
    if (stored is not None and nested.status == _Status.COMPLETE
            and nested.action not in _HIDE_THE_LAST_OUTCOME):
        return stored.layout
    layout = read(context, nested_id, resource_data).layout
    return layout._replace(members={
        name: layout.members[name]
        for name in sorted(nested_template.definitions(raw))
        if name in layout.members})


def from_adopt_data(data: Mapping[str, Any], zone_property: str) -> Group:
    """Return the group in abandon data, which may lack its template."""
    raw = data.get('template') or {}
    definitions = nested_template.definitions(raw)
    stored = nested_template.stored_state(raw)
    if stored is not None:
        return Group(layout=stored.layout, definitions=definitions)
    members = {
        name: _with_zone(model.Member(name), definition.get('properties'),
                         zone_property)
        for name, definition
        in (definitions or nested_template.definitions(data)).items()}
    return Group(layout=model.Layout(members), definitions=definitions)


def _works(record: Optional[db.Resource]) -> bool:
    return (record is not None and record.status == _Status.COMPLETE
            and record.action not in (_Status.INIT, _Status.DELETE))


def _has_properties_of(record: db.Resource, definition: recipe.Definition,
                       ) -> bool:
    """Heat stores properties as a create begins, or an update succeeds."""
    return bool((record.properties_data or {})
                == (definition.get('properties') or {}))


def _finished(record: Optional[db.Resource], definition: recipe.Definition,
              ) -> bool:
    """Return whether Heat has built a record as a definition asks."""
    if record is not None and record.action in _HIDE_THE_LAST_OUTCOME:
        return _has_properties_of(record, definition)
    return _works(record)


def _in_effect(found: Sequence[db.Resource]) -> Optional[db.Resource]:
    """Return a member's oldest working record, or else its newest."""
    return next(filter(_works, found), found[-1] if found else None)


def _begun_after_a_working_one(found: Iterable[db.Resource],
                               ) -> list[db.Resource]:
    return list(itertools.dropwhile(lambda r: not _works(r), found))[1:]


def _lost_its_engine(record: Optional[db.Resource]) -> bool:
    """Return whether an update ended without Heat noting its template."""
    return record is not None and record.action == _Status.UPDATE and (
        record.status == _Status.IN_PROGRESS
        or _ENGINE_LOST in (record.status_reason or ''))


def _as_stored(name: int, record: Optional[db.Resource], built_from: _Version,
               latest: _Version) -> model.Member:
    """Return a member as the newest state that knows it has it."""
    if latest.state is not None and name in latest.state.layout.members:
        member = latest.state.layout.members[name]
        if built_from is latest and _finished(record,
                                              latest.definitions[name]):
            return member._replace(health=model.Health.HEALTHY)
        return latest.state.before_move(member)
    if built_from.state is not None:
        return built_from.state.layout.members[name]

    # Of a stock member, only Heat's own record is known.
    never_built = record is None or (
        record.action in (_Status.INIT, _Status.CREATE)
        and not record.replaces)
    return model.Member(
        name,
        generation=calendar.timegm(record.created_at.timetuple())
        if record else 0,
        health=model.Health.UNBUILT if never_built else model.Health.HEALTHY)


def _health(context: Any, stored: model.Member, found: Sequence[db.Resource],
            definition: recipe.Definition) -> model.Health:
    if any(map(_works, found)):
        return model.Health.HEALTHY
    if any(_marked_unhealthy(context, record) for record in found):
        return model.Health.UNHEALTHY
    if stored.health is model.Health.UNBUILT:
        return model.Health.UNBUILT
    if found and _was_only_being_checked(found[-1], definition):
        return model.Health.HEALTHY
    return model.Health.FAILED


def _marked_unhealthy(context: Any, record: db.Resource) -> bool:
    """Return whether Heat will replace a member whole at its next update."""
    failed_check = _Status.CHECK, _Status.FAILED
    if (record.action, record.status) != failed_check:
        return False
    # A template member that failed a stack check is repaired from within.
    inner = lookup.stack_record(context, record.physical_resource_id or '')
    return inner is None or (inner.action, inner.status) != failed_check


def _was_only_being_checked(record: db.Resource, definition: recipe.Definition,
                            ) -> bool:
    """Return whether an update that changed nothing was cut short.

    Heat updates a template member in every batch, so a cancelled rollout
    leaves many of them marked failed although they are in service.
    """
    cancelled = (record.action == _Status.UPDATE
                 and _CANCELLED in (record.status_reason or ''))
    return ((cancelled or _lost_its_engine(record))
            and _has_properties_of(record, definition))


def _with_zone(member: model.Member, properties: Optional[Mapping[str, Any]],
               zone_property: Optional[str]) -> model.Member:
    """Give a member that has no zone the one in its zone property."""
    zone = (properties or {}).get(zone_property or '')
    if member.zone is None and isinstance(zone, (str, int)) and zone != '':
        return member._replace(zone=str(zone), zone_index=None)
    return member
