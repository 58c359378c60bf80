"""Decide the layout that a group should have next."""

from collections.abc import Mapping
import itertools
from typing import Optional

from . import departures, model, placement, request, text

DEFAULT_COUNT = 1


def plan(current: model.Layout, asked: request.Request,
         names_by_id: Mapping[str, int] = model.EMPTY) -> model.Layout:
    """Return the layout that meets a request with the least destruction.

    names_by_id names the members behind the IDs in removal_policies.
    """
    retired, bound_ids = _retirements(current, asked, names_by_id)
    size = _size(current, asked)
    free = model.free_numbers(asked.start_index, current.members, retired)
    if asked.roster is not None:
        size -= len(retired.intersection(asked.roster))
        free = iter(sorted(set(asked.roster) - {*current.members, *retired}))

    kept = departures.survivors(current.members.values(), asked, retired, size)
    new_names = list(itertools.islice(free, size - len(kept)))
    zones = placement.place(kept, new_names, asked)

    generation = 1 + max((m.generation for m in kept), default=-1)
    members = [_settle(m, zones.get(m.name, m.zone)) for m in kept]
    members += (model.Member(name, zones[name], generation=generation,
                             health=model.Health.UNBUILT)
                for name in new_names)
    # A mover holds its old number until its replacement is up, while a
    # leaver's is reused at once: it may stand for one of few addresses.
    members = placement.number_within_zones(sorted(members), kept,
                                            asked.start_index)

    target = model.Layout({m.name: m for m in members}, asked.start_index,
                          retired, bound_ids, asked.asked_count, size,
                          _customised(current, asked))
    asked.recipe.check_covered(members)
    _check_max_size(target, asked)
    if new_names or asked.zones.failed:
        _check_min_zones(target, asked)
    return target


def unbound_ids(current: model.Layout, asked: request.Request) -> list[str]:
    """Return the entries in removal_policies that may be a member's ID."""
    return [entry for entry in asked.removals
            if entry not in current.bound_ids
            and text.number(entry) not in current.members
            and text.number(entry) not in current.retired]


def _settle(member: model.Member, zone: Optional[str]) -> model.Member:
    """Return a survivor as a full member of the given zone."""
    if zone != member.zone:
        member = member._replace(zone=zone, zone_index=None)
    return member._replace(temporary=False) if member.temporary else member


def _retirements(current: model.Layout, asked: request.Request,
                 names_by_id: Mapping[str, int],
                 ) -> tuple[frozenset[int], dict[str, int]]:
    known_ids = {entry: names_by_id[entry] for entry
                 in unbound_ids(current, asked) if entry in names_by_id}
    known_ids.update(current.bound_ids)
    retired = set(current.retired if asked.keep_retired else ())
    bound_ids = {}
    for entry in asked.removals:
        name = text.number(entry)
        if entry in known_ids:
            name = bound_ids[entry] = known_ids[entry]
        if name is not None:
            retired.add(name)
    return frozenset(retired), bound_ids


def _size(current: model.Layout, asked: request.Request) -> int:
    """Return the size that the template newly asks for, or else the last."""
    stated = asked.stated_size()
    if stated is not None and (current.size is None or asked.size_is_fixed()
                               or current.asked_count != asked.asked_count):
        return stated
    if current.size is None:
        return asked.clamp(len(current.members) or DEFAULT_COUNT)
    return asked.clamp(current.size)


def _customised(current: model.Layout, asked: request.Request,
                ) -> frozenset[str]:
    """Remember a zone's dropped settings for as long as it has members."""
    occupied = {member.zone for member in current.members.values()}
    dropped = current.customised.difference(asked.zones.listed,
                                            asked.zones.settings)
    return dropped.intersection(occupied).union(asked.recipe.overrides)


def _check_max_size(target: model.Layout, asked: request.Request) -> None:
    room = (asked.max_size or 0) - len(target.members)
    names = list(itertools.islice(
        model.free_numbers(asked.start_index, target.members, target.retired),
        max(room, 0)))
    # Any zone may get any of them, so each distinct set of maps must do.
    zones: list[Optional[str]] = [zone for zone in asked.zones.flexible()
                                  if zone in asked.recipe.overrides]
    if len(zones) < len(asked.zones.flexible()) or not zones:
        zones.append(None)
    for zone in filter(asked.recipe.has_maps, zones):
        asked.recipe.check_covered(
            (model.Member(name, zone) for name in names),
            f', which growing to max_size {asked.max_size} would add')


def _check_min_zones(target: model.Layout, asked: request.Request) -> None:
    spanned = len({m.zone for m in target.members.values()} - {None})
    required = min(asked.min_zones, len(target.members))
    if spanned < required:
        raise model.PlanError(
            f'The group would span {spanned} of the {required} zones that '
            'min_zones requires. Add a zone or lower min_zones.')
