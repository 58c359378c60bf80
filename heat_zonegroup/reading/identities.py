"""Find the members that the entries of removal_policies identify."""

import collections
from collections.abc import Collection, Iterable, Iterator

from heat.common.context import RequestContext
from heat.engine import stack

from ..internals import records
from ..planning import standing
from . import servers

# An identifier, and the name of the member that has it.
_Claims = Iterator[tuple[str, int]]


def match(context: RequestContext, nested_id: str, entries: Iterable[str],
          ) -> dict[str, frozenset[int]]:
    """Return the members behind each entry that identifies any.

    The kinds of identifier are tried from the surest to the least sure, and
    each only while an entry is left over.
    """
    wanted = set(entries)
    found: dict[str, set[int]] = collections.defaultdict(set)
    for claims in (_resource_ids(nested_id, wanted),
                   _reference_ids(context, nested_id),
                   _server_names(nested_id),
                   _former_ids(nested_id, wanted)):
        if not wanted:
            break
        for identifier, name in claims:
            if identifier in wanted:
                found[identifier].add(name)
        wanted.difference_update(found)
    return {entry: frozenset(names) for entry, names in found.items()}


def _physical_id(entry: str) -> str:
    """Return the ID in an entry; that of a template member is an ARN."""
    return entry.rpartition('/')[2] if entry.startswith('arn:') else entry


def _resource_ids(nested_id: str,
                  entries: Collection[str]) -> _Claims:
    owners = {record.physical_id: int(record.name)
              for _, record in records.resources([nested_id])}
    owners.update((server.record.physical_id, server.member)
                  for server in servers.find(nested_id))
    for entry in entries:
        if _physical_id(entry) in owners:
            yield entry, owners[_physical_id(entry)]


def _reference_ids(context: RequestContext, nested_id: str) -> _Claims:
    for name, member in stack.Stack.load(context, nested_id).items():
        yield str(member.FnGetRefId()), int(name)


def _server_names(nested_id: str) -> _Claims:
    for server in servers.find(nested_id):
        yield str(server.record.properties.get('name')), server.member


def _former_ids(nested_id: str,
                entries: Collection[str]) -> _Claims:
    """Search Heat's events, which outlive the records of what was replaced.

    They also hold the names that Heat made up for unnamed servers.
    """
    stacks = records.inner_stacks(nested_id, with_deleted=True)
    by_id = {_physical_id(entry): entry for entry in entries}
    events = records.events_about([nested_id, *stacks], by_id)
    for event in {event[:3]: event for event in events}.values():
        name, own_id = stacks.get(
            event.stack_id, (event.resource_name, event.physical_id))[:2]
        if name.isdecimal() and own_id in _lineage(
                records.events_of(nested_id, name)):
            yield by_id[event.physical_id], int(name)


def _lineage(events: Iterable[records.Event]) -> set[str]:
    """Return the IDs that the present holder of a name has had.

    Heat creates a replacement before it deletes the old resource, so a delete
    that leaves nothing ends one member, and a later create begins another.
    """
    lineage: set[str] = set()
    alive: set[str] = set()
    for event in events:
        if event.action != standing.DELETE:
            lineage.add(event.physical_id)
            if event.status == standing.COMPLETE:
                alive.add(event.physical_id)
        elif event.status == standing.COMPLETE:
            if event.physical_id not in lineage:
                alive.clear()
            alive.discard(event.physical_id)
            if not alive:
                lineage.clear()
    return lineage
