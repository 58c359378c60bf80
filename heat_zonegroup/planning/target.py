"""Decide the layout that a group should have next."""

import collections
from collections.abc import Collection, Iterable
import itertools
from typing import NamedTuple, Optional

from . import departures, lists, model, placement, removals
from .spec import request

DEFAULT_COUNT = 1


class Target(NamedTuple):
    layout: model.Layout
    # Why each member leaves or moves.
    causes: model.Causes
    # The new entries of removal_policies that identify no member.
    unmatched: tuple[str, ...] = ()


def choose(observed: model.Observed, asked: request.Request) -> Target:
    """Return the layout that meets a request with the least destruction.

    It answers, in turn: who is left out, how large the group is, who leaves
    to reach that size, who joins, and where each arrival goes.
    """
    current = observed.layout
    named = removals.resolve(observed, asked)
    causes = departures.excluded(current.members, asked, named.retired)
    eligible = [m for m in current.members.values() if m.name not in causes]

    left_behind = _left_behind(
        (m for m in eligible if not (m.defined_as and current.spares_unzoned)),
        asked)
    size = _size(current, asked) + _surplus(left_behind, eligible, asked)
    free = model.free_numbers(asked.start_index, current.members,
                              named.retired)
    if asked.roster is not None:
        size -= len(named.retired.intersection(asked.roster))
        free = iter(sorted(
            set(asked.roster) - {*current.members, *named.retired}))

    causes.update(departures.scale_down(
        eligible, size, {**left_behind, **asked.zones.exact_counts()},
        observed, asked))
    removals.check_nobody_goes_instead(named, current, causes)
    kept = [m for m in eligible if m.name not in causes]
    new_names = list(itertools.islice(free, size - len(kept)))
    zones, moves = placement.place(kept, new_names, asked, current)

    generation = 1 + max((m.generation for m in kept), default=-1)
    members = _numbered(
        [*(_settle(m, zones.get(m.name, m.zone)) for m in kept),
         *(model.Member(name, zones[name], generation=generation,
                        health=model.Health.UNBUILT) for name in new_names)],
        kept, current, asked.start_index)

    layout = model.Layout(
        members, asked.start_index, named.retired, named.bound_ids,
        asked.asked_count, size, _customised(current, asked),
        _last_zones(current, members), lists.lengths(asked.spec),
        protected=asked.protected, spares_unzoned=current.spares_unzoned)
    asked.spec.check_covered(members.values())
    asked.spec.check_no_placeholder(members[name] for name in new_names)
    _check_max_size(layout, asked)
    if new_names or model.Cause.MOVE_FAILOVER in moves.values():
        _check_min_zones(layout, asked)
    return Target(layout, {**causes, **moves}, named.unmatched)


def _settle(member: model.Member, zone: Optional[str]) -> model.Member:
    """Return a survivor as a full member of the given zone."""
    if zone != member.zone:
        member = member._replace(zone=zone, zone_index=None, defined_as=None)
    return member._replace(temporary=False) if member.temporary else member


def _numbered(members: Iterable[model.Member], kept: Iterable[model.Member],
              current: model.Layout, start_index: int,
              ) -> dict[int, model.Member]:
    """Number each arrival within its zone.

    A number may stand for one of few addresses, so a leaver's is reused, and
    the steps delete the leaver first. A broken member is rebuilt even before
    that, so it cannot take such a number. A mover holds its old number until
    its replacement is up.
    """
    members = sorted(members)
    broken = placement.number_within_zones(
        (m for m in members if m.name in current.members and not m.healthy),
        current.members.values(), start_index)
    by_name = {m.name: m for m in (*members, *broken)}
    return {m.name: m for m in placement.number_within_zones(
        by_name.values(), [*kept, *broken], start_index)}


def _size(current: model.Layout, asked: request.Request) -> int:
    """Return the size that the template newly asks for, or else the last."""
    stated = asked.stated_size()
    # Only a group with a max_size can have a size that a signal gave it.
    if stated is not None and (current.size is None or asked.max_size is None
                               or current.asked_count != asked.asked_count):
        return stated
    if current.size is None:
        return asked.clamp(len(current.members) or DEFAULT_COUNT)
    return asked.clamp(current.size)


def _left_behind(members: Iterable[model.Member], asked: request.Request,
                 ) -> dict[str, int]:
    """Return how many members each unlisted zone keeps.

    This matters where zone counts alone give the size, which unlisting a
    zone would otherwise lower. The zone's own count still caps it.
    """
    if asked.asked_count is not None or asked.zones.exact_size() is None:
        return {}
    listed = set(asked.zones.listed)
    tally = collections.Counter(
        m.zone for m in members
        if m.zone is not None and m.zone not in listed and not m.temporary
        and m.health is not model.Health.UNBUILT)
    caps = {zone: asked.zones.settings_of(zone).exact_count for zone in tally}
    return {zone: tally[zone] if cap is None else min(tally[zone], cap)
            for zone, cap in caps.items()}


def _surplus(left_behind: dict[str, int], members: Collection[model.Member],
             asked: request.Request) -> int:
    """Return how many of those left behind no listed zone will take in."""
    total = sum(left_behind.values())
    if not total or not asked.evacuates:
        return total
    tally = collections.Counter(m.zone for m in members)
    room = sum(max(count - tally[zone], 0)
               for zone, count in asked.zones.exact_counts().items())
    protected = sum(m.zone in left_behind and m.name in asked.protected
                    for m in members)
    return max(total - room, min(protected, total))


def _last_zones(current: model.Layout, members: Collection[int],
                ) -> dict[int, str]:
    zones = {**current.last_zones, **{
        m.name: m.zone for m in current.members.values()
        if m.zone is not None and not m.temporary
        and m.health is not model.Health.UNBUILT}}
    return {name: zone for name, zone in zones.items() if name not in members}


def _customised(current: model.Layout, asked: request.Request,
                ) -> frozenset[str]:
    """Remember a zone's dropped settings for as long as it has members."""
    occupied = {m.as_defined().zone for m in current.members.values()}
    dropped = current.customised.difference(asked.zones.listed,
                                            asked.zones.settings)
    return dropped.intersection(occupied).union(asked.spec.overrides)


def _check_max_size(target: model.Layout, asked: request.Request) -> None:
    room = (asked.max_size or 0) - len(target.members)
    names = list(itertools.islice(
        model.free_numbers(asked.start_index, target.members, target.retired),
        max(room, 0)))
    # Any zone may get any of them, so each distinct set of maps must do.
    zones: list[Optional[str]] = [zone for zone in asked.zones.flexible()
                                  if zone in asked.spec.overrides]
    if len(zones) < len(asked.zones.flexible()) or not zones:
        zones.append(None)
    for zone in filter(asked.spec.has_maps, zones):
        asked.spec.check_covered(
            (model.Member(name, zone) for name in names),
            f', which growing to max_size {asked.max_size} would add')


def _check_min_zones(target: model.Layout, asked: request.Request) -> None:
    spanned = len({m.zone for m in target.members.values()} - {None})
    required = min(asked.min_zones, len(target.members))
    if spanned < required:
        raise model.PlanError(
            f'The group would span {spanned} of the {required} zones that '
            'min_zones requires. Add a zone or lower min_zones.')
