"""Word the events that tell a user what a group is doing, and why."""

import collections
from collections.abc import Iterable, Iterator
from typing import Optional

from . import model, plans, rollout
from .spec import text

WAITING = 'keep its older revision'


def step(plan: plans.Plan, this: rollout.Step, number: int, total: int,
         ) -> Iterator[str]:
    """Describe a step, in one message for each deed and cause."""
    deeds: dict[tuple[str, str], list[model.Member]]
    deeds = collections.defaultdict(list)
    for member in this.members:
        deeds[_deed(plan, member)].append(member)
    for name in this.removed:
        deeds[_removal(plan, name)].append(
            plan.current.members.get(name, model.Member(name)))

    for (verb, reason), members in deeds.items():
        deed = f'{verb} {_members_in_zones(members, verb)}{reason}'
        yield (f'Batch {number} of {total}: {deed}' if total > 1
               else deed[0].upper() + deed[1:])


def reasons(plan: plans.Plan, steps: Iterable[rollout.Step]) -> dict[int, str]:
    """Say, for a dry run, what is done to each member that is touched."""
    result: dict[int, str] = {}
    for each in steps:
        result.update((name, 'finish what an earlier action left'
                       if name in plan.observed.untidy else 'visit')
                      for name in each.revisited)
        result.update((name, ''.join(_removal(plan, name)))
                      for name in each.removed)
        result.update((member.name, ''.join(_deed(plan, member)))
                      for member in each.members)
    return result


def unknown(keys: Iterable[str]) -> str:
    """Say, for a dry run, why it cannot tell what is done to a member."""
    return f'not known until the update gives {text.listing(sorted(keys))}'


def in_doubt(reason: str, keys: Iterable[str]) -> str:
    return f'{reason}, as far as is known without {text.listing(sorted(keys))}'


def _removal(plan: plans.Plan, name: int) -> tuple[str, str]:
    # Only this plan's own temporary members have no cause of their own.
    cause = plan.causes.get(name, model.Cause.TEMPORARY)
    verb = 'remove temporary' if cause is model.Cause.TEMPORARY else 'remove'
    return verb, f' ({cause.value})'


def _deed(plan: plans.Plan, member: model.Member) -> tuple[str, str]:
    """Return what is done to a member, and the reason."""
    before = plan.current.members.get(member.name)
    if member.temporary:
        return 'add temporary', ' (for min_in_service)'
    if before is None:
        return 'add', ''
    cause = plan.causes[member.name]
    if before.zone != member.zone:
        return 'move', f' from {before.zone or "no zone"} ({cause.value})'
    if cause is model.Cause.BROKEN:
        return 'repair', f' ({before.health.value})'
    if cause is model.Cause.REDEFINED and (
            keys := plan.differences(member.name)):
        return 'update', f' ({text.listing(keys)} changed)'
    return 'update', f' ({cause.value})'


def _members_in_zones(members: list[model.Member], verb: str) -> str:
    names = text.members(m.name for m in members)
    zones = sorted({m.zone for m in members if m.zone})
    if not zones:
        return names
    return f'{names} {"to" if verb == "move" else "in"} {text.listing(zones)}'


def failover(failed: Iterable[model.Member]) -> str:
    return (f'Zone failover: could not create '
            f'{_members_in_zones(list(failed), "create")}; '
            'trying the other zones')


def withheld_repairs(plan: plans.Plan) -> Optional[str]:
    """Say why members that a user would expect to be repaired are not."""
    dead = plan.dead() - plan.rebuilds() if plan.asked.auto_repair else set()
    if dead and plan.looks_like_an_outage():
        return (f'{text.members(dead)} look dead, which is more than half the '
                'group, so none is repaired. If they are, mark their servers '
                'unhealthy')
    broken = {name for name, member in plan.current.members.items()
              if member.needs_repair or name in dead}
    if spared := (broken & plan.observed.spared).intersection(
            plan.target.members):
        return (f'not repairing {text.members(spared)}: repairs keep failing, '
                'the last update failed, restricted_actions forbids it, or a '
                'volume would go with the server. Mark it unhealthy to insist')
    return None


def misplaced(plan: plans.Plan) -> Iterator[str]:
    """Name the members whose servers stand outside their zone."""
    names = collections.defaultdict(list)
    for name, found in plan.observed.whereabouts.items():
        if found.is_elsewhere and name in plan.target.members:
            own = plan.current.members[name].as_defined().zone
            names[own, found.zone, found.was_given_zone].append(name)
    for (own, zone, was_given), chosen in sorted(names.items()):
        yield (f'Nova has the server of {text.members(chosen)} in {zone}, not '
               f'in {own}' + ('' if was_given else
                              '; the member does not pass its zone on to it'))


def notices(plan: plans.Plan) -> Iterator[str]:
    """Describe what a change leaves undone that a user may expect of it."""
    asked = plan.asked
    listed = set(asked.zones.listed)
    strays = [m for m in plan.target.members.values()
              if listed and m.zone is not None and m.zone not in listed]
    if strays:
        if asked.protected.issuperset(m.name for m in strays):
            cure = 'protected_members holds them'
        elif asked.zones.exact_size() is not None:
            cure = '"count: 0" in that zone\'s settings would delete them'
        else:
            cure = '"rebalance: evacuate" would move them'
        yield (f'Leaving {_members_in_zones(strays, "leave")}, which the '
               f'zones no longer include; {cure}')

    yield from misplaced(plan)
    if withheld := withheld_repairs(plan):
        yield withheld[0].upper() + withheld[1:]

    held = plan.waiting & asked.spread_limits.held
    for key, names in ('held_members', held), ('max_updated',
                                               plan.waiting - held):
        if names and not asked.is_signal:
            yield (f'Leaving {text.members(names)} on an older revision '
                   f'({key})')

    if avoided := asked.zones.failed:
        yield (f'Zone failover: going round {text.listing(sorted(avoided))}, '
               'which Nova does not offer')

    if plan.unmatched:
        yield (f'Ignoring {len(plan.unmatched)} of the new entries in '
               'removal_policies, which match no member')
