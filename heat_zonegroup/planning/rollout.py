"""Cut the way from one layout to the next into steps."""

from collections.abc import Collection, Iterable, Iterator, Sequence
import functools
import itertools
import math
from typing import NamedTuple, Optional

from . import model, placement
from .spec import request
from .zones import spread


class Policy(NamedTuple):
    # With None, everything happens at once but the moves, which take turns.
    max_batch_size: Optional[int] = 1
    min_in_service: int = 0
    pause_time: float = 0
    zone_by_zone: bool = False
    # A further limit on the members that a batch creates.
    max_creates: Optional[int] = None

    def floor(self, current: model.Layout, target: model.Layout) -> int:
        """Return how many members must be in service throughout."""
        return min(self.min_in_service, len(current.members),
                   len(target.members))


AT_ONCE = Policy(max_batch_size=None)


class Step(NamedTuple):
    """One update of the nested stack. Heat does all of it at once."""

    # The members that get their new definition, whether they exist or not.
    members: Sequence[model.Member] = ()
    removed: Sequence[int] = ()
    # The members that Heat goes over although nothing is asked of them.
    revisited: Sequence[int] = ()

    @property
    def visited(self) -> frozenset[int]:
        return frozenset((*(m.name for m in self.members), *self.revisited))


def steps(observed: model.Observed, target: model.Layout,
          changed: Collection[int], repairs: Collection[int],
          asked: request.Request, policy: Policy) -> list[Step]:
    """Return the steps, at least one, that lead from current to target.

    changed names the survivors whose revision differs in the target. The
    order is: delete the leavers that are out of service or in the way, repair,
    add, and change.
    """
    current = observed.layout
    old = current.members
    leavers = [m for m in old.values() if m.name not in target.members]
    joiners, broken, outdated = [], [], []
    for member in target.members.values():
        if member.name not in old:
            joiners.append(member)
        elif member.name in repairs:
            broken.append(member)
        elif member.name in changed:
            outdated.append(member)
    # The stock group updates its highest names first, too.
    outdated.reverse()

    in_the_way = _in_the_way(leavers, [*joiners, *outdated], asked)
    useless = [*sorted(observed.remnants),
               *(m.name for m in leavers if not m.healthy)]
    clearing = Step(removed=[name for name in in_the_way if old[name].healthy])
    work = list(map(Step, _batches(
        [*broken, *joiners, *outdated], current, asked, policy, repairs,
        observed.half_replaced.difference(repairs)))) or [Step()]
    # A remnant may hold the name or the address that is wanted.
    if in_the_way or observed.remnants:
        # Repairs come first where they can, as they may spare a temporary.
        first = 0 if policy.max_batch_size is None else sum(
            step.visited.issubset(repairs) for step in work)
        work = [Step(removed=useless), *work[:first], clearing, *work[first:]]
    else:
        work[0] = work[0]._replace(removed=useless)
    result = _with_cover(work, [m for m in leavers if m.healthy], current,
                         target, asked, policy)
    return [step for step in result if any(step)] or [Step()]


def _in_the_way(leavers: Iterable[model.Member],
                arrivals: Iterable[model.Member], asked: request.Request,
                ) -> list[int]:
    """Return the leavers whose zone number, and so address, is wanted."""
    wanted = {(m.zone, m.zone_index) for m in arrivals}
    holders = [m for m in map(model.Member.as_defined, leavers)
               if m.zone is not None and (m.zone, m.zone_index) in wanted]
    zones = set(filter(asked.spec.uses_zone_index,
                       {m.zone for m in holders}))
    return [m.name for m in holders if m.zone in zones]


def _batches(members: Sequence[model.Member], current: model.Layout,
             asked: request.Request, policy: Policy,
             repairs: Collection[int] = (),
             half_replaced: Collection[int] = (),
             ) -> Iterator[list[model.Member]]:
    """Split members into batches: those that are down, then new ones."""

    def is_new(member: model.Member) -> bool:
        before = current.members.get(member.name, member)
        return before.health is model.Health.UNBUILT

    @functools.cache
    def rank(zone: Optional[str]) -> tuple[int, str]:
        return asked.zones.rank(zone if policy.zone_by_zone else None)

    def kind(member: model.Member) -> tuple[object, ...]:
        before = current.members.get(member.name, member)
        return (member.name not in repairs, member.name not in half_replaced,
                rank(before.zone), not is_new(member), rank(member.zone))

    if policy.max_batch_size is None:
        moves = [m for m in members if m.name not in repairs
                 and current.members.get(m.name, m).zone != m.zone]
        rest = list(_chunks(filter(is_new, members), policy.max_creates))[1:]
        later = {m.name for m in itertools.chain(moves, *rest)}
        yield [m for m in members if m.name not in later]
        yield from rest
        yield from _chunks(moves, 1)
        return

    for _, group in itertools.groupby(sorted(members, key=kind), kind):
        alike = list(group)
        size = policy.max_batch_size
        if is_new(alike[0]):
            size = min(size, policy.max_creates or size)
        yield from _chunks(alike, size)


def _chunks(members: Iterable[model.Member], size: Optional[int],
            ) -> Iterator[list[model.Member]]:
    remaining = iter(members)
    while chunk := list(itertools.islice(remaining, size)):
        yield chunk


def _with_cover(work: Sequence[Step], spares: Iterable[model.Member],
                current: model.Layout, target: model.Layout,
                asked: request.Request, policy: Policy) -> Iterator[Step]:
    """Add the steps that keep min_in_service members up during the work.

    Healthy leavers serve as cover for as long as any later step needs them.
    Temporary members make up the rest, and are up before they are needed.
    """
    floor = policy.floor(current, target)
    serving = {m.name: m for m in current.members.values()
               if m.healthy and m.name in target.members}
    needed = list(_cover_needed(work, set(serving), floor))
    needed_from_now_on = list(itertools.accumulate(needed[::-1], max))[::-1]
    # The last go first: a member that was named for removal may be faulty.
    cover = {m.name: m for m in sorted(spares, key=lambda m: (
        m.name in target.retired, not m.temporary, m.name))}
    present = dict(current.members)
    gone: set[int] = set()

    for step, now, later in zip(work, needed, needed_from_now_on):
        disrupts = (any(m.name in serving for m in step.members)
                    or any(name in cover for name in step.removed))
        for name in step.removed:
            cover.pop(name, None)
        for member in step.members:
            serving.pop(member.name, None)

        if disrupts and len(cover) < now:
            extra = _temporary_members(
                now - len(cover), [*serving.values(), *cover.values()],
                present, target, asked)
            yield from map(Step, _batches(extra, model.Layout(), asked,
                                          policy))
            for member in extra:
                cover[member.name] = present[member.name] = member

        removed = [name for name in step.removed if name not in gone]
        while any(step) and len(cover) > later:
            removed.append(cover.popitem()[0])
        yield Step(step.members, removed)
        gone.update(removed)
        for name in removed:
            present.pop(name, None)
        serving.update((m.name, m) for m in step.members)

    yield Step(removed=list(cover))


def _cover_needed(work: Iterable[Step], serving: set[int], floor: int,
                  ) -> Iterator[int]:
    for step in work:
        names = [m.name for m in step.members]
        serving.difference_update(names)
        yield max(floor - len(serving), 0) if any(step) else 0
        serving.update(names)


def _temporary_members(count: int, serving: Iterable[model.Member],
                       present: dict[int, model.Member], target: model.Layout,
                       asked: request.Request) -> list[model.Member]:
    """Return members for the zones that a batch leaves emptiest."""
    names = list(itertools.islice(model.free_numbers(
        asked.start_index, present, target.members, target.retired), count))
    exact = asked.zones.exact_counts()
    filler = spread.Filler(asked.zones, spread.count_zones(serving), {
        zone: math.inf for zone in asked.zones.listed
        if zone not in asked.zones.closed | asked.zones.down
        and exact.get(zone) != 0})
    generation = 1 + max(m.generation for m in target.members.values())

    def zone_of(name: int) -> Optional[str]:
        if asked.is_pinned:
            return asked.spec.pin(name)
        if not filler.has_room():
            raise model.PlanError(
                'No zone is available for the temporary members that '
                'min_in_service needs. Lower it, or wait for one to return.')
        return filler.take(name - asked.start_index)

    members = placement.number_within_zones(
        (model.Member(name, zone_of(name), None, generation, temporary=True,
                      health=model.Health.UNBUILT) for name in names),
        [*present.values(), *target.members.values()], asked.start_index)
    asked.spec.check_covered(
        members, ', which min_in_service needs during the rollout')
    asked.spec.check_no_placeholder(members)
    return members
