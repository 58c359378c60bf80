"""Decide which members leave a group."""

from collections.abc import Callable, Collection, Iterable, Iterator
import itertools

from . import model, request, spread, text


def in_leaving_order(members: Iterable[model.Member], asked: request.Request,
                     ) -> list[model.Member]:
    """Return the unprotected members, with the first to go first."""
    by_age = asked.scale_down_order == request.OLDEST
    return sorted(
        (m for m in members if m.temporary or m.name not in asked.protected),
        key=lambda m: (m.healthy, m.generation if by_age else 0, -m.name))


def survivors(members: Iterable[model.Member], asked: request.Request,
              retired: Collection[int], size: int) -> list[model.Member]:
    """Return the members that stay in a group of the given size."""
    roster = asked.roster
    staying = {m.name: m for m in members if m.name not in retired}
    outcasts = [name for name in staying if name < asked.start_index
                or (roster is not None and name not in roster)]
    if guarded := asked.protected.intersection(outcasts):
        raise model.PlanError(
            f'protected_members holds {text.members(guarded)}, which '
            'start_index or the zone map leaves out. Undo that change, lift '
            'the protection, or name them in removal_policies.')
    for name in outcasts:
        del staying[name]

    excess = max(len(staying) - size, 0)
    for victim in itertools.islice(_victims(staying.values(), asked), excess):
        del staying[victim.name]
    if len(staying) > size:
        raise model.PlanError(
            f'The group cannot shrink to {size}: protected_members holds '
            f'{text.members(asked.protected.intersection(staying))}. Lift '
            'the protection, or name them in removal_policies.')
    return list(staying.values())


def _victims(members: Iterable[model.Member], asked: request.Request,
             ) -> Iterator[model.Member]:
    """Yield members in the order that scale-down takes them."""
    members = list(members)
    candidates = in_leaving_order(members, asked)
    tally = spread.count_zones(members)
    listed = set(asked.zones.listed)
    exact = asked.zones.exact_counts()

    def spare(member: model.Member) -> bool:
        # Taking one that its zone's count needs would only force a move.
        return tally[member.zone] > exact.get(member.zone or '', 0)

    tiers: tuple[Callable[[model.Member], bool], ...] = (
        lambda m: m.temporary,
        lambda m: asked.recipe.map_without(m) is not None,
        lambda m: not m.healthy and spare(m),
        lambda m: m.zone not in listed,
        lambda m: m.zone in exact and spare(m),
    )
    for in_tier in tiers:
        passed_over = []
        for member in candidates:
            if in_tier(member):
                tally[member.zone] -= 1
                yield member
            else:
                passed_over.append(member)
        candidates = passed_over

    yield from spread.drain(asked.zones, tally,
                            (m for m in candidates if m.zone not in exact))
