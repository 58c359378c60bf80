"""The format in which a group's state is stored in its nested template."""

from collections.abc import Mapping
import json
from typing import Any, NamedTuple, Optional

from . import model

VERSION = 2

_STORED_HEALTH = {'unbuilt': model.Health.UNBUILT, 'dead': model.Health.DEAD,
                  'stopped': model.Health.STOPPED}
_ADDED_IN_FORMAT_2 = {
    'whereabouts': {}, 'dead': [], 'stopped': [], 'last_zones': {},
    'list_lengths': {}, 'waiting': [], 'protected': [], 'spares_unzoned': True}

# The zone and number that each member now on the move is leaving.
Origins = Mapping[int, tuple[Optional[str], Optional[int]]]


class Undo(NamedTuple):
    """The layout to restore if an update of the root stack rolls back."""

    update: str
    layout: model.Layout
    # For each waiting member, the ID of a copy of the template that built it.
    templates: Mapping[int, int] = model.EMPTY


class State(NamedTuple):
    layout: model.Layout = model.Layout()
    origins: Origins = model.EMPTY
    undo: Optional[Undo] = None
    # The members that Heat is to work on, or has left off working on.
    unfinished: frozenset[int] = frozenset()

    def before_move(self, member: model.Member) -> model.Member:
        if member.name not in self.origins:
            return member
        return member._replace(defined_as=self.origins[member.name],
                               ).as_defined()


def last_seen(layout: model.Layout) -> dict[int, model.Health]:
    """Return the health of each member that Nova found dead or stopped."""
    return {name: member.health for name, member in layout.members.items()
            if member.health in (model.Health.DEAD, model.Health.STOPPED)}


def encode(state: State) -> str:
    """Return the state as text, which Heat neither parses nor evaluates."""
    undo = state.undo
    return json.dumps({
        'version': VERSION,
        'layout': _encode_layout(state.layout),
        'unfinished': sorted(state.unfinished),
        'origins': dict(state.origins),
        'undo': undo and _encode_undo(undo),
    }, separators=(',', ':'), sort_keys=True)


def decode(stored: str) -> State:
    data = json.loads(stored)
    if data['version'] > VERSION:
        raise model.PlanError(
            f'This group is stored in format {data["version"]}, but this '
            f'heat-engine knows formats up to {VERSION}. Upgrade '
            'heat-zonegroup on every engine.')
    undo = data['undo']
    layout = _decode_layout(data['layout'], data['version'])
    return State(
        layout,
        {int(name): tuple(origin) for name, origin in data['origins'].items()},
        undo and _decode_undo(undo, data['version']),
        # In format 1, every step went over every member.
        frozenset(data.get('unfinished', layout.members)))


def _encode_undo(undo: Undo) -> dict[str, Any]:
    return {'update': undo.update, 'layout': _encode_layout(undo.layout),
            'templates': dict(undo.templates)}


def _decode_undo(data: Mapping[str, Any], version: int) -> Undo:
    return Undo(data['update'], _decode_layout(data['layout'], version), {
        int(name): template_id
        for name, template_id in data.get('templates', {}).items()})


def _encode_layout(layout: model.Layout) -> dict[str, Any]:
    members = sorted(layout.members.values())
    return {
        'members': [[m.name, m.zone, m.zone_index, m.generation]
                    for m in map(model.Member.as_defined, members)],
        'whereabouts': {m.name: [m.zone, m.zone_index]
                        for m in members if m.defined_as},
        'temporary': [m.name for m in members if m.temporary],
        **{key: [m.name for m in members if m.health is health]
           for key, health in _STORED_HEALTH.items()},
        'start_index': layout.start_index,
        'retired': sorted(layout.retired),
        'bound_ids': dict(layout.bound_ids),
        'count': layout.asked_count,
        'size': layout.size,
        'customised': sorted(layout.customised),
        'last_zones': dict(layout.last_zones),
        'list_lengths': dict(layout.list_lengths),
        'waiting': sorted(layout.waiting),
        'protected': sorted(layout.protected),
        'spares_unzoned': layout.spares_unzoned,
    }


def _decode_layout(stored: Mapping[str, Any], version: int) -> model.Layout:
    data = {**_ADDED_IN_FORMAT_2, **stored} if version == 1 else stored
    temporary = set(data['temporary'])
    healths = {name: health for key, health in _STORED_HEALTH.items()
               for name in data[key]}
    members = {
        name: model.Member(name, zone, zone_index, generation,
                           name in temporary,
                           healths.get(name, model.Health.HEALTHY))
        for name, zone, zone_index, generation in data['members']}
    for name, (zone, zone_index) in data['whereabouts'].items():
        member = members[int(name)]
        members[member.name] = member._replace(
            zone=zone, zone_index=zone_index,
            defined_as=(member.zone, member.zone_index))
    return model.Layout(
        members, data['start_index'], frozenset(data['retired']),
        data['bound_ids'], data['count'], data['size'],
        frozenset(data['customised']),
        {int(name): zone for name, zone in data['last_zones'].items()},
        data['list_lengths'], frozenset(data['waiting']),
        frozenset(data['protected']), data['spares_unzoned'])
