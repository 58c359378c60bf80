"""Decide which survivors get the current revision, and which keep their own.

A member's revision is its definition together with the content of the files
and environment entries that it reaches.
"""

from collections.abc import Collection
from typing import NamedTuple, Optional

from . import lists, model
from .spec import request


class Revised(NamedTuple):
    # The survivors that Heat must update, each with its new definition.
    redefined: model.Definitions = model.EMPTY
    # Those whose definition is spelt anew, as when files come from another
    # directory, but means the same.
    restated: model.Definitions = model.EMPTY
    # Those that keep an older revision.
    waiting: frozenset[int] = frozenset()
    # The older revisions to which a rollback returns some of those.
    restored: model.Observed = model.Observed()


def compare(layout: model.Layout, observed: model.Observed,
            asked: request.Request) -> Revised:
    """Return what it takes to give every survivor the current revision."""
    redefined, restated = {}, {}
    for name in observed.layout.members.keys() & layout.members.keys():
        new = _wanted(layout.members[name], observed, asked)
        if not _has(name, new, observed, asked):
            redefined[name] = new
        elif new != observed.definitions[name]:
            restated[name] = new
    return Revised(redefined, restated)


def within_limits(revised: Revised, layout: model.Layout,
                  observed: model.Observed, asked: request.Request) -> Revised:
    """Hold back the members that max_updated and held_members leave out."""
    max_updated, held, zone_by_zone = asked.spread_limits
    if max_updated is None and not held:
        return revised
    before = observed.layout
    outdated = {name for name in revised.redefined
                if before.members[name].health is not model.Health.UNBUILT
                and is_outdated(name, layout, observed, asked)}
    candidates = outdated - held
    turns = len(candidates)
    if max_updated is not None:
        turns = max_updated - (len(layout.members) - len(outdated))
        if not before.waiting.intersection(layout.members) <= outdated:
            # The template has gone back to what the waiting members have.
            # They would use up the limit, and leave the canaries stranded.
            canaries = len(candidates - before.waiting)
            turns = max(turns, min(canaries, max_updated))

    def place_in_line(name: int) -> tuple[object, ...]:
        # The last canaries go first, then those that are down anyway.
        member = before.members[name]
        zone = member.zone if zone_by_zone else None
        return (name in before.waiting, member.healthy,
                asked.zones.rank(zone), -name)

    chosen = sorted(candidates, key=place_in_line)[:max(turns, 0)]
    return hold_back(revised, outdated.difference(chosen), layout, observed,
                     asked)


def hold_back(revised: Revised, names: Collection[int], layout: model.Layout,
              observed: model.Observed, asked: request.Request) -> Revised:
    """Let some of the redefined members keep their revision.

    One that was never built has none worth keeping. One that moves takes its
    own along.
    """
    redefined, waiting = dict(revised.redefined), set()
    for name in redefined.keys() & names:
        before, after = observed.layout.members[name], layout.members[name]
        if before.health is model.Health.UNBUILT:
            continue
        if before.zone == after.zone:
            del redefined[name]
            waiting.add(name)
        elif is_outdated(name, layout, observed, asked):
            redefined[name] = _moved_as_it_is(before, after, observed, asked)
            waiting.add(name)
    return Revised(redefined, revised.restated, frozenset(waiting))


def restore(revised: Revised, earlier: model.Observed,
            observed: model.Observed) -> Revised:
    """Return to its older revision each waiting member that has left it."""
    members = observed.layout.members
    left = {name: earlier.definitions[name] for name in earlier.layout.waiting
            if name in earlier.definitions and (
                name not in members or observed.revision_of(name).content
                != earlier.revision_of(name).content)}
    return Revised(
        {**revised.redefined,
         **{name: left[name] for name in left.keys() & members.keys()}},
        {name: definition for name, definition in revised.restated.items()
         if name not in left},
        revised.waiting.union(left), earlier._replace(definitions=left))


def is_outdated(name: int, layout: model.Layout, observed: model.Observed,
                asked: request.Request) -> bool:
    """Return whether a redefined member would change even without a move."""
    before = observed.layout.members[name]
    if before.zone == layout.members[name].zone:
        return True
    staying = _if_it_stayed(before, observed, asked)
    return staying is None or not _has(name, staying, observed, asked)


def _if_it_stayed(before: model.Member, observed: model.Observed,
                  asked: request.Request) -> Optional[model.Definition]:
    """Return a mover's current definition for the zone that it leaves."""
    if asked.spec.map_without(before):
        return None
    if before.zone_index is None:
        before = before._replace(zone_index=asked.start_index)
    definition = _wanted(before, observed, asked)
    properties = dict(definition.get('properties', {}))
    key, held = asked.spec.zone_property, observed.properties_of(before.name)
    # A pin in the template already names the new zone.
    properties.pop(key, None)
    if key in held:
        properties[key] = held[key]
    return {**definition, 'properties': properties}


def _moved_as_it_is(before: model.Member, after: model.Member,
                    observed: model.Observed, asked: request.Request,
                    ) -> model.Definition:
    """Return a member's own definition with only its zone's values changed."""
    held = dict(observed.properties_of(before.name))
    here = (_if_it_stayed(before, observed, asked) or {}).get('properties', {})
    there = _wanted(after, observed, asked).get('properties', {})
    for key in sorted(here.keys() | there.keys()):
        if here.get(key) == there.get(key):
            continue
        if held.get(key) != here.get(key):
            raise model.PlanError(
                f'Member {before.name} keeps its revision, but cannot move '
                f'with it, because {key} depends on the zone and has changed '
                'too. Let it be updated, or add it to protected_members.')
        held[key] = there.get(key)
    return {**observed.definitions[before.name], 'properties': {
        key: value for key, value in held.items() if value is not None}}


def _wanted(member: model.Member, observed: model.Observed,
            asked: request.Request) -> model.Definition:
    old = observed.definitions[member.name]
    new = asked.spec.definition(member, old)
    if new == old:
        return new
    return lists.keep_untrimmed(member, new, observed, asked.spec)


def _has(name: int, definition: model.Definition, observed: model.Observed,
         asked: request.Request) -> bool:
    """Return whether a member has a definition in the asked surroundings."""
    return asked.surroundings.revision(name, definition).content == (
        observed.revision_of(name).content)
