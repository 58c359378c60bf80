"""Decide the zone of each member, and its number within that zone."""

import collections
from collections.abc import Collection, Iterable, Mapping, Sequence
import itertools
import math
from typing import Optional

from . import balance, departures, model, request, spread, text, tree


def place(kept: Sequence[model.Member], new_names: Sequence[int],
          asked: request.Request) -> dict[int, Optional[str]]:
    """Return the zone of each new member and of each that must move."""
    pin = asked.recipe.pin
    if asked.recipe.zone_map is not None or not asked.zones.listed:
        moved = {m.name: zone for m in kept
                 if (zone := pin(m.name)) not in (None, m.zone)}
        if guarded := asked.protected.intersection(moved):
            raise model.PlanError(
                f'protected_members holds {text.members(guarded)}, which '
                f'{asked.recipe.zone_property} would move. Undo that change '
                'or lift the protection.')
        return {**moved, **{name: pin(name) for name in new_names}}

    # A member without a zone may be anywhere, so no rule moves it.
    movable = [m for m in departures.in_leaving_order(kept, asked)
               if m.zone is not None]
    settled = spread.count_zones(kept)
    arrivals = list(new_names)

    def uproot(members: Iterable[model.Member]) -> None:
        uprooted = {m.name: m.zone for m in members}
        settled.subtract(uprooted.values())
        arrivals.extend(uprooted)
        movable[:] = [m for m in movable if m.name not in uprooted]

    uproot(_homeless(kept, asked))
    uproot(spread.surplus(settled, asked.zones.exact_counts(), movable))
    uproot(_donors(movable, settled, len(arrivals), asked))
    zones = fill(sorted(arrivals), settled, asked)
    _check_zone_counts(settled, zones.values(), asked)

    if asked.rebalance == request.EVEN:
        quotas = _even_quotas(settled, zones.values(), movable, asked)
        uproot(spread.surplus(settled, quotas, movable))
        zones = _fill_up_to(quotas, sorted(arrivals), settled, asked)
    return dict(zones)


def _homeless(members: Iterable[model.Member], asked: request.Request,
              ) -> list[model.Member]:
    """Return the members that are no longer tied to their zone."""
    listed = set(asked.zones.listed)
    evacuate = asked.rebalance != request.NONE

    def is_homeless(member: model.Member) -> bool:
        unbuilt = member.health is model.Health.UNBUILT
        if member.zone in listed:
            return unbuilt and member.zone in asked.zones.failed
        # Protection has nothing to keep of a member that must be built anew.
        return (unbuilt or member.health is model.Health.UNHEALTHY
                or (evacuate and member.name not in asked.protected))

    return [m for m in members if m.zone is not None and is_homeless(m)]


def _donors(movable: Sequence[model.Member], settled: tree.Tally,
            arrivals: int, asked: request.Request) -> list[model.Member]:
    """Return the members that must move to make up the zone counts."""
    exact = asked.zones.exact_counts()
    wanted = sum(max(count - settled[zone], 0)
                 for zone, count in exact.items()) - arrivals
    listed = set(asked.zones.listed)
    strays = (m for m in movable if m.zone not in listed)
    others = spread.drain(asked.zones, settled, (
        m for m in movable if m.zone in listed and m.zone not in exact))
    return list(itertools.islice(itertools.chain(strays, others),
                                 max(wanted, 0)))


def fill(names: Sequence[int], settled: tree.Tally, asked: request.Request,
         ) -> dict[int, str]:
    """Place members: first to make up zone counts, then for balance."""
    zones = asked.zones
    exact = {zone: count for zone, count in zones.exact_counts().items()
             if zone not in zones.closed}
    result = _fill_up_to(exact, names, settled, asked)
    tally = collections.Counter(settled)
    tally.update(result.values())
    result.update(_fill_up_to(dict.fromkeys(zones.flexible(), math.inf),
                              names[len(result):], tally, asked))
    if len(result) < len(names):
        raise model.PlanError(
            f'No zone can take {text.members(names[len(result):])}. '
            f'Unavailable: {text.listing(sorted(zones.closed))}. Add a zone '
            'without a count, or wait for one to return.')
    return result


def _fill_up_to(capacity: Mapping[str, float], names: Sequence[int],
                tally: tree.Tally, asked: request.Request) -> dict[int, str]:
    filler = spread.Filler(asked.zones, tally, capacity)
    return {name: filler.take(name - asked.start_index)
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
    return balance.quotas(asked.zones, limits, settled, preferred)


def number_within_zones(members: Iterable[model.Member],
                        holders: Iterable[model.Member], start_index: int,
                        ) -> list[model.Member]:
    """Give each member that lacks one the lowest number free in its zone."""
    taken = collections.defaultdict(list)
    for holder in holders:
        taken[holder.zone].append(holder.zone_index)
    members = list(members)
    free = {zone: model.free_numbers(start_index, taken[zone])
            for zone in {m.zone for m in members}}
    return [m if m.zone_index is not None
            else m._replace(zone_index=next(free[m.zone])) for m in members]
