"""Decide the zone of each member, and its number within that zone."""

import collections
from collections.abc import Collection, Iterable, Mapping, Sequence
import itertools
import math
from typing import Optional

from . import departures, model
from .spec import request, text
from .zones import quotas, spread, tree

_Cause = model.Cause


def place(kept: Sequence[model.Member], new_names: Sequence[int],
          asked: request.Request, current: model.Layout,
          ) -> tuple[dict[int, Optional[str]], dict[int, model.Cause]]:
    """Return the zone of each arrival, and the cause of each move.

    Members are released from their zones by each rule in turn, and then
    placed together with the new ones.
    """
    if asked.is_pinned:
        return _pin(kept, new_names, asked)

    last_zones = current.last_zones
    may_give_zone = asked.evacuates and not current.spares_unzoned
    # No rule moves a member that may be anywhere, or whose server would not
    # follow. Nor may such a member crowd another one out of its zone.
    free = [m for m in kept if m.zone is not None and (
        m.defined_as is None or (m.is_unzoned and may_give_zone))]
    counted = (free if asked.zones.exact_counts()
               or asked.rebalance == request.EVEN else kept)
    settled = spread.count_zones(counted)
    settled[None] += len(kept) - len(counted)
    movable = [m for m in departures.in_leaving_order(free, asked)
               if m.name not in asked.protected
               and not asked.is_signal]
    causes: dict[int, model.Cause] = {}

    def release(members: Iterable[model.Member], cause: model.Cause) -> None:
        released = {m.name: m.zone for m in members}
        settled.subtract(released.values())
        causes.update(dict.fromkeys(released, cause))
        movable[:] = [m for m in movable if m.name not in released]

    def arrivals() -> list[int]:
        return sorted([*new_names, *causes])

    release(_unbuilt_in(asked.zones.failed, free), _Cause.MOVE_FAILOVER)
    release(_evacuees(free, asked), _Cause.MOVE_UNLISTED)
    release(spread.surplus(settled, asked.zones.exact_counts(), movable),
            _Cause.MOVE_ZONE_COUNT)
    release(_donors(movable, settled, len(arrivals()), asked),
            _Cause.MOVE_ZONE_COUNT)
    zones = _fill(arrivals(), settled, asked, last_zones)
    if not asked.is_signal:
        _check_zone_counts(settled, zones.values(), asked)

    if asked.rebalance == request.EVEN:
        shares = _even_quotas(settled, zones.values(), movable, asked)
        release(spread.surplus(settled, shares, movable), _Cause.MOVE_BALANCE)
        zones = _fill_up_to(shares, arrivals(), settled, asked, last_zones)
    return dict(zones), {m.name: causes[m.name] for m in kept
                         if zones.get(m.name, m.zone) != m.zone}


def _pin(kept: Iterable[model.Member], new_names: Iterable[int],
         asked: request.Request,
         ) -> tuple[dict[int, Optional[str]], dict[int, model.Cause]]:
    pin = asked.spec.pin
    moved = {m.name: zone for m in kept if not asked.is_signal
             and (zone := pin(m.name))
             not in (None, m.zone, m.as_defined().zone)}
    return ({**moved, **{name: pin(name) for name in new_names}},
            dict.fromkeys(moved, _Cause.MOVE_PINNED))


def _unbuilt_in(zones: Collection[str], members: Iterable[model.Member],
                ) -> list[model.Member]:
    return [m for m in members
            if m.health is model.Health.UNBUILT and m.zone in zones]


def _evacuees(members: Iterable[model.Member], asked: request.Request,
              ) -> list[model.Member]:
    """Return the members that give up their unlisted zone."""
    listed = set(asked.zones.listed)
    # One that is to be replaced anyway goes if it has somewhere to go.
    marked_move = not asked.is_signal and asked.zones.flexible()

    def must_move(member: model.Member) -> bool:
        if member.health is model.Health.UNBUILT:
            # It stands nowhere yet, so protection has nothing to keep.
            return True
        return member.name not in asked.protected and bool(
            asked.evacuates
            or (member.health is model.Health.MARKED and marked_move))

    return [m for m in members
            if m.zone not in listed and must_move(m)]


def _donors(movable: Sequence[model.Member], settled: tree.Tally,
            arrivals: int, asked: request.Request) -> list[model.Member]:
    """Return the members that must move to make up the zone counts."""
    exact = asked.zones.exact_counts()
    wanted = sum(max(count - settled[zone], 0) for zone, count in exact.items()
                 if zone not in asked.zones.closed) - arrivals
    listed = set(asked.zones.listed)
    unlisted = (m for m in movable if m.zone not in listed)
    others = spread.drain(asked.zones, settled, (
        m for m in movable if m.zone in listed and m.zone not in exact))
    return list(itertools.islice(itertools.chain(unlisted, others),
                                 max(wanted, 0)))


def _fill(names: Sequence[int], settled: tree.Tally, asked: request.Request,
          last_zones: Mapping[int, str]) -> dict[int, str]:
    """Place members: first to make up zone counts, then for balance."""
    zones = asked.zones
    exact = {zone: count for zone, count in zones.exact_counts().items()
             if zone not in zones.closed}
    result = _fill_up_to(exact, names, settled, asked, last_zones)
    tally = collections.Counter(settled)
    tally.update(result.values())
    result.update(_fill_up_to(dict.fromkeys(zones.flexible(), math.inf),
                              names[len(result):], tally, asked, last_zones))
    if len(result) < len(names):
        unavailable = text.listing(sorted(zones.closed))
        raise model.PlanError(
            f'No zone can take {text.members(names[len(result):])}. Add a '
            "zone without a count, or raise a zone's count"
            + (f', or wait for {unavailable} to return.' if zones.closed
               else '.'))
    return result


def _fill_up_to(capacity: Mapping[str, float], names: Sequence[int],
                tally: tree.Tally, asked: request.Request,
                last_zones: Mapping[int, str]) -> dict[int, str]:
    filler = spread.Filler(asked.zones, tally, capacity)
    return {name: filler.take(name - asked.start_index, last_zones.get(name))
            for name in itertools.takewhile(lambda _: filler.has_room(),
                                            names)}


def _check_zone_counts(settled: tree.Tally, arriving: Collection[str],
                       asked: request.Request) -> None:
    arrived = collections.Counter(arriving)
    for zone, count in asked.zones.exact_counts().items():
        members = settled[zone] + arrived[zone]
        # Members without a zone never move, so they excuse a shortfall.
        if members > count or (members < count and not settled[None]):
            cause = ('the zone is unavailable' if zone in asked.zones.closed
                     and members < count else
                     'protected_members holds the members that would move')
            raise model.PlanError(
                f'zone_settings.{zone}.count is {count}, but {cause}.')


def _even_quotas(settled: tree.Tally, arriving: Collection[str],
                 movable: Iterable[model.Member], asked: request.Request,
                 ) -> dict[str, int]:
    preferred = collections.Counter(settled)
    preferred.update(arriving)
    can_leave = spread.count_zones(movable)
    everyone = sum(preferred.values())
    limits = {z: (preferred[z], preferred[z]) for z in asked.zones.listed}
    limits.update((zone, (settled[zone] - can_leave[zone], everyone))
                  for zone in asked.zones.flexible())
    return quotas.balanced(asked.zones, limits, settled, preferred)


def number_within_zones(members: Iterable[model.Member],
                        holders: Iterable[model.Member], start_index: int,
                        ) -> list[model.Member]:
    """Give each member that lacks one the lowest number free in its zone."""
    taken = collections.defaultdict(list)
    for holder in holders:
        for place in holder, holder.as_defined():
            taken[place.zone].append(place.zone_index)
    members = list(members)
    free = {zone: model.free_numbers(start_index, taken[zone])
            for zone in {m.zone for m in members}}
    return [m if m.zone_index is not None
            else m._replace(zone_index=next(free[m.zone])) for m in members]
