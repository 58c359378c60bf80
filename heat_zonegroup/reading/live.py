"""Read what a group's nested stack really holds."""

import collections
from collections.abc import Mapping, Sequence
import contextlib
import functools
from typing import Any, NamedTuple, Optional

from heat.common import exception
from heat.common.context import RequestContext
import tenacity

from ..internals import drafts, hooks, nested_template, records, type_change
from ..planning import model, standing, state
from . import surroundings

# A step that ends between two of our queries deletes its old template.
_afresh_if_outdated = tenacity.retry(
    retry=tenacity.retry_if_exception_type(exception.NotFound),
    stop=tenacity.stop_after_attempt(3), reraise=True)


class Replacement(NamedTuple):
    """A resource begun for a member whose old resource is still healthy."""

    name: int
    record_id: int
    definition: model.Definition


class LiveGroup(NamedTuple):
    stack_id: Optional[str] = None
    observed: model.Observed = model.Observed()
    undo: Optional[state.Undo] = None
    replacements: Sequence[Replacement] = ()
    # The members that failed while Heat applied the latest template.
    failures: Sequence[int] = ()

    @property
    def layout(self) -> model.Layout:
        return self.observed.layout


def of(group: hooks.GroupBase, zone_property: str) -> LiveGroup:
    return _read(group.context, group.resource_id, group.data(),
                 group.last_properties, zone_property)


def behind_draft(group: hooks.GroupBase, zone_property: str) -> LiveGroup:
    """Return the live group that a draft of it would update."""
    if group.counterpart is None:
        group.counterpart = LiveGroup()
        record = drafts.live_record(group.stack, group.name)
        # It may be of another type so far, which Heat will replace.
        with contextlib.suppress(nested_template.NotAGroup):
            if record is not None:
                group.counterpart = _read(
                    group.context, record.physical_resource_id,
                    {datum.key: datum.value for datum in record.data},
                    record.properties_data, zone_property)
    current: LiveGroup = group.counterpart
    return current


@_afresh_if_outdated
def _read(context: RequestContext, nested_id: Optional[str],
          resource_data: Mapping[str, str],
          last_properties: Optional[Mapping[str, Any]] = None,
          zone_property: Optional[str] = None) -> LiveGroup:
    """Return the live group, which the stock group may have built."""
    nested = records.stack(context, nested_id)
    if not nested:
        return LiveGroup()

    around: dict[int, surroundings.Surroundings] = {}

    @functools.cache
    def version(template_id: int) -> standing.Version:
        body, env, files = records.template(context, template_id)
        stored = nested_template.stored_state(body)
        around[template_id] = surroundings.Surroundings(
            files, env, is_adopted=bool(stored and stored.adopted))
        return standing.Version(template_id, nested_template.definitions(body),
                                stored)

    latest = version(nested.raw_template_id)
    by_name = collections.defaultdict(list)
    for record in records.members(context, nested.id):
        by_name[nested_template.member_name(record.name)].append(record)
    members = {
        name: found for name in sorted({*latest.definitions, *by_name})
        if (found := standing.assess(name, by_name[name], latest, version,
                                     zone_property))}

    stored = latest.state or state.State(
        model.Layout(retired=type_change.read_skiplist(resource_data)))
    return LiveGroup(
        nested.id,
        model.Observed(
            stored.layout._replace(
                members={name: m.member for name, m in members.items()}),
            {name: m.definition for name, m in members.items()},
            frozenset(by_name.keys() - members.keys()),
            last_properties or {},
            surroundings={name: around[m.version.id]
                          for name, m in members.items()},
            untidy=frozenset(
                name for name, m in members.items() if not m.is_tidy or (
                    m.is_outcome_hidden
                    and not hooks.is_settled(resource_data)))),
        stored.undo,
        [Replacement(name, newer.id,
                     version(newer.template_id).definitions[name])
         for name, m in members.items() for newer in m.replacements],
        [name for name in members if any(
            r.status == standing.FAILED and r.template_id == latest.id
            for r in by_name[name])])


@_afresh_if_outdated
def describe(group: hooks.GroupBase) -> model.Layout:
    """Return the latest template's members, each in the zone where it runs."""
    nested = records.stack(group.context, group.resource_id)
    if not nested:
        return model.Layout()
    raw = records.template(group.context, nested.raw_template_id).body
    stored = nested_template.stored_state(raw)
    if (stored is not None and nested.status == standing.COMPLETE
            and nested.action not in standing.HIDE_THE_LAST_OUTCOME):
        return stored.layout
    layout = _read(group.context, nested.id, group.data()).layout
    return layout._replace(members={
        name: layout.members[name]
        for name in sorted(nested_template.definitions(raw))
        if name in layout.members})
