"""The format in which a group's state is stored in its nested template."""

from collections.abc import Mapping
import json
from typing import Any, NamedTuple, Optional

from . import model

VERSION = 2

# The zone and number that each member now on the move is leaving.
Origins = Mapping[int, tuple[Optional[str], Optional[int]]]


class Undo(NamedTuple):
    """The layout to restore if an update of the root stack rolls back."""

    update: str
    layout: model.Layout


class State(NamedTuple):
    layout: model.Layout = model.Layout()
    origins: Origins = model.EMPTY
    undo: Optional[Undo] = None
    # Whether the members were adopted with this template, not built from it.
    adopted: bool = False

    def before_move(self, member: model.Member) -> model.Member:
        zone, zone_index = self.origins.get(
            member.name, (member.zone, member.zone_index))
        return member._replace(zone=zone, zone_index=zone_index)


def encode(state: State) -> str:
    """Return the state as text, which Heat neither parses nor evaluates."""
    undo = state.undo
    return json.dumps({
        'version': VERSION,
        'layout': _encode_layout(state.layout),
        'adopted': state.adopted,
        'origins': dict(state.origins),
        'undo': undo and {'update': undo.update,
                          'layout': _encode_layout(undo.layout)},
    }, separators=(',', ':'), sort_keys=True)


def decode(stored: str) -> State:
    data = json.loads(stored)
    if data['version'] > VERSION:
        raise model.PlanError(
            f'This group is stored in format {data["version"]}, but this '
            f'heat-engine knows formats up to {VERSION}. Upgrade '
            'heat-zonegroup on every engine.')
    undo = data['undo']
    return State(
        _decode_layout(data['layout']),
        {int(name): tuple(origin) for name, origin in data['origins'].items()},
        undo and Undo(undo['update'], _decode_layout(undo['layout'])),
        data.get('adopted', False))


def _encode_layout(layout: model.Layout) -> dict[str, Any]:
    members = sorted(layout.members.values())
    return {
        'members': [[m.name, m.zone, m.zone_index, m.generation]
                    for m in members],
        'temporary': [m.name for m in members if m.temporary],
        'unbuilt': [m.name for m in members
                    if m.health is model.Health.UNBUILT],
        'start_index': layout.start_index,
        'retired': sorted(layout.retired),
        'bound_ids': dict(layout.bound_ids),
        'count': layout.asked_count,
        'size': layout.size,
        'customised': sorted(layout.customised),
        'last_zones': dict(layout.last_zones),
        'list_lengths': dict(layout.list_lengths),
        'waiting': sorted(layout.waiting),
    }


def _decode_layout(data: Mapping[str, Any]) -> model.Layout:
    temporary, unbuilt = set(data['temporary']), set(data['unbuilt'])
    members = {
        name: model.Member(
            name, zone, zone_index, generation, name in temporary,
            model.Health.UNBUILT if name in unbuilt else model.Health.HEALTHY)
        for name, zone, zone_index, generation in data['members']}
    # Format 1 lacks these, and "waiting".
    last_zones = data.get('last_zones', {})
    list_lengths = data.get('list_lengths', {})
    return model.Layout(
        members, data['start_index'], frozenset(data['retired']),
        data['bound_ids'], data['count'], data['size'],
        frozenset(data['customised']),
        {int(name): zone for name, zone in last_zones.items()}, list_lengths,
        frozenset(data.get('waiting', ())))
