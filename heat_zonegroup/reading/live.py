"""Read what a group's nested stack really holds."""

import collections
from collections.abc import Collection, Mapping, Sequence
import contextlib
import functools
from typing import Any, NamedTuple, Optional

from heat.common import exception
import tenacity

from ..internals import base, drafts, nested_template, records, type_change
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


class DeadServer(NamedTuple):
    record_id: int
    id: str
    # Whether it still exists, holding its port and volume, and may be deleted.
    is_in_the_way: bool


class LiveGroup(NamedTuple):
    stack_id: Optional[str] = None
    observed: model.Observed = model.Observed()
    undo: Optional[state.Undo] = None
    replacements: Sequence[Replacement] = ()
    # The members that failed while Heat applied the latest template.
    failures: Sequence[int] = ()
    # The records whose failed check is passed over, each with its reason.
    excused: Mapping[int, str] = model.EMPTY
    # The members that were dead or stopped at the last operation.
    last_seen: Mapping[int, model.Health] = model.EMPTY
    physical_ids: Mapping[int, Optional[str]] = model.EMPTY
    # The ID of the template that each waiting member was built from.
    older_templates: Mapping[int, int] = model.EMPTY

    # The rest is known only once Nova has been asked.
    has_health: bool = False
    dead_servers: Mapping[int, Sequence[DeadServer]] = model.EMPTY
    # The members in which every server is dead or marked for replacement.
    all_servers_go: frozenset[int] = frozenset()

    @property
    def layout(self) -> model.Layout:
        return self.observed.layout


def of(group: base.GroupBase, zone_property: Optional[str] = None,
       excused: Collection[int] = ()) -> LiveGroup:
    """Return a group as it stands, or stood behind a draft of it.

    The records in excused count as if they had passed their last check.
    """
    if group.id is not None:
        return _read(group.resource_id, group.data(),
                     group.last_properties, zone_property, excused)
    record = drafts.live_record(group.stack, group.name)
    # It may be of another type so far, which Heat will replace.
    with contextlib.suppress(nested_template.NotAGroup):
        if record is not None:
            return _read(record.physical_resource_id,
                         {datum.key: datum.value for datum in record.data},
                         record.properties_data, zone_property, excused)
    return LiveGroup()


def behind_draft(group: base.GroupBase, zone_property: str) -> LiveGroup:
    """Return what a draft would update, read once for all of a request."""
    if group.counterpart is None:
        group.counterpart = of(group, zone_property)
    current: LiveGroup = group.counterpart
    return current


@_afresh_if_outdated
def _read(nested_id: Optional[str],
          resource_data: Mapping[str, str],
          last_properties: Optional[Mapping[str, Any]] = None,
          zone_property: Optional[str] = None, excused: Collection[int] = (),
          ) -> LiveGroup:
    """Return the live group, which the stock group may have built."""
    nested = records.stack(nested_id)
    if not nested:
        return LiveGroup()

    around: dict[int, surroundings.Surroundings] = {}

    @functools.cache
    def version(template_id: int) -> standing.Version:
        stored = records.template(template_id)
        around[template_id] = surroundings.Surroundings(stored.files,
                                                        stored.environment)
        return standing.Version(template_id,
                                nested_template.definitions(stored.body),
                                nested_template.stored_state(stored.body))

    latest = version(nested.raw_template_id)
    by_name = collections.defaultdict(list)
    member_records, passed_over = _records(nested.id, excused)
    for record in member_records:
        by_name[nested_template.member_name(record.name)].append(record)
    members = {
        name: found for name in sorted({*latest.definitions, *by_name})
        if (found := standing.assess(name, by_name[name], latest, version,
                                     zone_property))}

    stored = latest.state or state.State(
        model.Layout(retired=type_change.read_skiplist(resource_data)))
    in_doubt = () if base.is_settled(resource_data) else stored.unfinished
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
            untidy=frozenset(name for name, m in members.items()
                             if not m.is_tidy),
            cut_short=frozenset(
                name for name, m in members.items() if m.is_cut_short or (
                    name in in_doubt and m.is_outcome_hidden
                    and m.member.healthy)),
            half_replaced=frozenset(name for name, m in members.items()
                                    if m.is_half_replaced)),
        stored.undo,
        [Replacement(name, newer.id,
                     version(newer.template_id).definitions[name])
         for name, m in members.items() for newer in m.replacements],
        [name for name in members if any(
            r.status == standing.FAILED and r.template_id == latest.id
            for r in by_name[name])],
        passed_over, state.last_seen(stored.layout),
        {name: m.physical_id for name, m in members.items()},
        {name: members[name].version.id
         for name in stored.layout.waiting.intersection(members)})


def before_update(group: base.GroupBase, undo: state.Undo) -> model.Observed:
    """Return the revisions that the waiting members had before an update."""
    definitions, around = {}, {}
    for template_id, stored in records.templates(
            set(undo.templates.values())).items():
        own = surroundings.Surroundings(stored.files, stored.environment)
        for name, definition in nested_template.definitions(
                stored.body).items():
            if undo.templates.get(name) == template_id:
                definitions[name], around[name] = definition, own
    return model.Observed(undo.layout, definitions, surroundings=around)


def _records(nested_id: str, excused: Collection[int],
             ) -> tuple[list[standing.Record], dict[int, str]]:
    """Return the members' records, each with a summary of what is inside.

    A stack fails a check only for something in it, so its own record is always
    excused. The excused are also returned by themselves, with their reasons.
    """
    stacks = records.inner_stacks(nested_id)
    own = [record for _, record in records.resources([nested_id])]
    inner = records.unfinished_resources(stacks)
    passed_over = {
        record.id: record.reason
        for record in (*own, *(record for _, record in inner))
        if record.failed_a_check
        and (record.id in excused or record.physical_id in stacks)}
    failing = {stacks[stack_id].top_id for stack_id, record in inner
               if record.status == standing.FAILED
               and record.id not in passed_over}
    restless = {found.top_id for found in stacks.values()
                if found.status != standing.COMPLETE}

    def summarised(record: standing.Record) -> standing.Record:
        if record.id in passed_over:
            record = record._replace(status=standing.COMPLETE)
        stack_id = record.physical_id
        if stack_id not in stacks:
            return record
        return record._replace(inside=standing.Inside(
            stacks[stack_id].action, stacks[stack_id].status,
            stack_id in failing, stack_id not in restless))

    return list(map(summarised, own)), passed_over


@_afresh_if_outdated
def describe(group: base.GroupBase) -> model.Layout:
    """Return the latest template's members, each in the zone where it runs."""
    nested = records.stack(group.resource_id)
    if not nested:
        return model.Layout()
    raw = records.template(nested.raw_template_id).body
    stored = nested_template.stored_state(raw)
    if (stored is not None and nested.status == standing.COMPLETE
            and nested.action not in standing.HIDE_THE_LAST_OUTCOME):
        return stored.layout
    layout = _read(nested.id, group.data()).layout
    return layout._replace(members={
        name: layout.members[name]
        for name in sorted(nested_template.definitions(raw))
        if name in layout.members})
