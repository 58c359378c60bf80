"""Read what a group's nested stack really holds."""

import collections
from collections.abc import Mapping, Sequence
import functools
from typing import Any, NamedTuple, Optional

from heat.common import identifier
from heat.objects import stack as stack_object

from ..internals import lookup, nested_template, records, type_change
from ..planning import model, standing, state


class Replacement(NamedTuple):
    """A resource begun for a member whose old resource is still healthy."""

    name: int
    record_id: int
    definition: model.Definition


class Group(NamedTuple):
    identity: Optional[identifier.HeatIdentifier] = None
    observed: model.Observed = model.Observed()
    undo: Optional[state.Undo] = None
    # The template that each member was built from.
    template_ids: Mapping[int, int] = model.EMPTY
    replacements: Sequence[Replacement] = ()
    # The members that failed while Heat applied the latest template.
    failures: Sequence[int] = ()

    @property
    def layout(self) -> model.Layout:
        return self.observed.layout


def read(context: Any, nested_id: Optional[str],
         resource_data: Mapping[str, str],
         last_properties: Optional[Mapping[str, Any]] = None,
         zone_property: Optional[str] = None) -> Group:
    """Return the live group, which the stock group may have built."""
    nested = nested_id and lookup.stack_record(context, nested_id)
    if not nested:
        return Group()

    @functools.cache
    def version(template_id: int) -> standing.Version:
        raw, _ = records.templates(context, [template_id])[template_id]
        return standing.Version(template_id, nested_template.definitions(raw),
                                nested_template.stored_state(raw))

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
    return Group(
        identifier.HeatIdentifier(nested.tenant, nested.name, nested.id),
        model.Observed(
            stored.layout._replace(
                members={name: m.member for name, m in members.items()}),
            {name: m.definition for name, m in members.items()},
            frozenset(by_name.keys() - members.keys()),
            last_properties or {}),
        stored.undo,
        {name: m.version.id for name, m in members.items()},
        [Replacement(name, newer.id,
                     version(newer.template_id).definitions[name])
         for name, m in members.items() for newer in m.replacements],
        [name for name in members if any(
            r.status == standing.FAILED and r.template_id == latest.id
            for r in by_name[name])])


def describe(context: Any, nested_id: Optional[str],
             resource_data: Mapping[str, str]) -> model.Layout:
    """Return the latest template's members, each in the zone where it runs."""
    nested = nested_id and stack_object.Stack.get_by_id(context, nested_id)
    if not nested:
        return model.Layout()
    raw = nested.raw_template.template
    stored = nested_template.stored_state(raw)
    if (stored is not None and nested.status == standing.COMPLETE
            and nested.action not in standing.HIDE_THE_LAST_OUTCOME):
        return stored.layout
    layout = read(context, nested_id, resource_data).layout
    return layout._replace(members={
        name: layout.members[name]
        for name in sorted(nested_template.definitions(raw))
        if name in layout.members})


def from_adopt_data(data: Mapping[str, Any], zone_property: str,
                    ) -> model.Observed:
    """Return the group in abandon data, which may lack its template."""
    raw = data.get('template') or {}
    definitions = nested_template.definitions(raw)
    stored = nested_template.stored_state(raw)
    if stored is not None:
        return model.Observed(stored.layout, definitions)
    members = {
        name: standing.with_zone(model.Member(name),
                                 definition.get('properties'), zone_property)
        for name, definition
        in (definitions or nested_template.definitions(data)).items()}
    return model.Observed(model.Layout(members), definitions)
