"""Decide which members leave a group, and why."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
import itertools

from . import lists, model
from .spec import request, text
from .zones import spread

_Cause = model.Cause
_Departure = tuple[model.Member, model.Cause]


def in_leaving_order(members: Iterable[model.Member], asked: request.Request,
                     ) -> list[model.Member]:
    """Return the unprotected members, with the first to go first."""
    by_age = asked.scale_down_order == request.OLDEST
    return sorted(
        (m for m in members if m.temporary or m.name not in asked.protected),
        key=lambda m: (m.healthy, m.health is model.Health.STOPPED,
                       m.generation if by_age else 0, -m.name))


def excluded(members: Iterable[int], asked: request.Request,
             retired: Collection[int]) -> dict[int, model.Cause]:
    """Return the members that the request leaves out, whatever the size."""
    causes = {}
    for name in members:
        if name in retired:
            causes[name] = _Cause.NAMED
        elif name < asked.start_index:
            causes[name] = _Cause.BELOW_START_INDEX
        elif asked.roster is not None and name not in asked.roster:
            causes[name] = _Cause.LEFT_ZONE_MAP
    if guarded := asked.protected.intersection(causes).difference(retired):
        raise model.PlanError(
            f'protected_members holds {text.members(guarded)}, which '
            'start_index or the zone map leaves out. Undo that change, lift '
            'the protection, or name them in removal_policies.')
    return causes


def scale_down(members: Collection[model.Member], size: int,
               quotas: Mapping[str, int], observed: model.Observed,
               asked: request.Request) -> dict[int, model.Cause]:
    """Return those of the members that must go to reach a size.

    quotas holds the zones that need an exact number of members.
    """
    # A signal edits no list, but its members may be those of a failed update.
    if asked.is_signal or size >= sum(
            not m.temporary for m in observed.layout.members.values()):
        shared, without_entry = {}, set()
    else:
        shared = lists.lost_shared_entry(observed, asked.spec)
        without_entry = {*shared,
                         *lists.lost_own_entry(observed, asked.spec)}

    causes = {member.name: cause for member, cause in itertools.islice(
        _departures(members, without_entry, observed.half_replaced, quotas,
                    asked),
        max(len(members) - size, 0))}
    staying = [m.name for m in members if m.name not in causes]
    if len(staying) > size:
        raise model.PlanError(
            f'The group cannot shrink to {size}: protected_members holds '
            f'{text.members(asked.protected.intersection(staying))}. Lift '
            'the protection, or name them in removal_policies.')
    for name in sorted(shared.keys() & staying):
        raise model.PlanError(
            f'{shared[name]} has one entry for each member and loses that of '
            f'member {name}, which would stay. Drop the entries of the '
            'members that leave, or change it in an update of its own.')
    _check_entry_holders_leave(members, without_entry, causes, asked)
    return causes


def _check_entry_holders_leave(members: Collection[model.Member],
                               without_entry: Collection[int],
                               causes: model.Causes, asked: request.Request,
                               ) -> None:
    """Refuse to delete one member and rebuild another with a wrong entry."""
    # A map that lacks a member has a refusal of its own.
    held_back = [m.name for m in members
                 if m.name in without_entry and m.name not in causes
                 and not asked.spec.map_without(m)]
    instead = [m.name for m in members if m.name in causes
               and m.name not in without_entry and not m.temporary]
    if held_back and instead:
        raise model.PlanError(
            f'A per-member list loses the entry of {text.members(held_back)}, '
            'which protected_members holds or the template reads by name, so '
            f'{text.members(instead)} would be deleted instead. Keep that '
            'entry, or name its member in removal_policies.')


def _departures(members: Collection[model.Member],
                without_entry: Collection[int], half_replaced: Collection[int],
                quotas: Mapping[str, int], asked: request.Request,
                ) -> Iterator[_Departure]:
    """Yield the unprotected members in the order that scale-down takes them.

    1. Temporary members.
    2. Members whose entry has left a list or a map.
    3. The rest, but for those that the template reads by name.
    4. Those, since the template would break without them.
    """
    tally = spread.count_zones(members)
    candidates = in_leaving_order(members, asked)
    listed = set(asked.zones.listed)

    def take(chosen: Iterable[model.Member], cause: model.Cause,
             ) -> Iterator[_Departure]:
        for member in chosen:
            tally[member.zone] -= 1
            gone.add(member.name)
            yield member, cause

    def remaining(pool: Iterable[model.Member]) -> list[model.Member]:
        return [member for member in pool if member.name not in gone]

    def is_spare(member: model.Member) -> bool:
        # Taking one that its zone's count needs would only force a move.
        return tally[member.zone] > quotas.get(member.zone or '', 0)

    rules: tuple[tuple[Callable[[model.Member], bool], model.Cause], ...] = (
        (lambda m: m.is_broken or m.name in half_replaced,
         _Cause.SHRINK_NOT_WORKING),
        (lambda m: m.health is model.Health.STOPPED, _Cause.SHRINK_STOPPED),
        (lambda m: m.zone not in listed and m.zone not in quotas,
         _Cause.SHRINK_UNLISTED if listed else _Cause.SHRINK_ORDER),
        (lambda m: m.zone in quotas, _Cause.SHRINK_ZONE_COUNT))

    def by_health_and_zone(pool: list[model.Member]) -> Iterator[_Departure]:
        for applies, cause in rules:
            yield from take(filter(is_spare, filter(applies, remaining(pool))),
                            cause)
        yield from take(spread.drain(asked.zones, tally, (
            m for m in remaining(pool) if m.zone not in quotas)),
            _Cause.SHRINK_FULLEST)

    gone: set[int] = set()
    yield from take((m for m in candidates if m.temporary), _Cause.TEMPORARY)
    unread = [m for m in candidates if m.name not in asked.read_by_name]
    entry_gone = [m for m in unread if m.name in without_entry]
    for member, _ in by_health_and_zone(entry_gone):
        yield member, _Cause.SHRINK_ENTRY_GONE
    yield from take(remaining(entry_gone), _Cause.SHRINK_ENTRY_GONE)
    yield from by_health_and_zone(unread)
    yield from by_health_and_zone(candidates)
