"""Word the events that tell a user what a group is doing, and why."""

import collections
from collections.abc import Iterable, Iterator
from typing import Optional

from . import change, model, planner, rollout, text


def step(plan: change.Change, this: rollout.Step, number: int, total: int,
         ) -> Optional[str]:
    """Describe one step, unless it changes nothing."""
    deeds: dict[tuple[str, str], list[model.Member]]
    deeds = collections.defaultdict(list)
    for member in this.members:
        deeds[_deed(plan, member)].append(member)
    for name in this.removed:
        member = plan.current.members.get(name, model.Member(name))
        temporary = member.temporary or name not in plan.current.members
        deeds['remove temporary' if temporary else 'remove', ''].append(member)

    parts = [f'{verb} {_members_in_zones(members, verb)}{reason}'
             for (verb, reason), members in deeds.items()]
    if not parts:
        return None
    if total == 1:
        summary = '; '.join(parts)
        return summary[0].upper() + summary[1:]
    return f'Batch {number} of {total}: {"; ".join(parts)}'


def _deed(plan: change.Change, member: model.Member) -> tuple[str, str]:
    """Return what is done to a member, and the reason."""
    before = plan.current.members.get(member.name)
    if member.temporary:
        return 'add temporary', ' (for min_in_service)'
    if before is None:
        return 'add', ''
    if before.zone != member.zone:
        return 'move', (f' from {before.zone or "no zone"} '
                        f'({_cause_of_move(plan, before, member)})')
    if not before.healthy:
        return 'repair', f' ({before.health.value})'
    return 'update', ' (definition changed)'


def _cause_of_move(plan: change.Change, before: model.Member,
                   after: model.Member) -> str:
    zones = plan.asked.zones
    if before.zone in zones.failed:
        return 'zone_failover'
    if plan.asked.recipe.pin(after.name):
        return f'{plan.asked.recipe.zone_property} changed'
    if before.zone not in zones.listed:
        return 'zone no longer listed'
    if any(zones.settings_of(m.zone).exact_count is not None
           for m in (before, after)):
        return 'zone count'
    return 'restoring balance'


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


def notices(plan: change.Change) -> Iterator[str]:
    """Describe what a change leaves undone that a user may expect of it."""
    asked = plan.asked
    listed = set(asked.zones.listed)
    strays = [m for m in plan.target.members.values()
              if listed and m.zone is not None and m.zone not in listed]
    if strays:
        cure = ('protected_members holds them'
                if asked.protected.issuperset(m.name for m in strays)
                else '"rebalance: evacuate" would move them')
        yield (f'Leaving {_members_in_zones(strays, "leave")}, which the '
               f'zones no longer include; {cure}')

    if unmatched := planner.unbound_ids(plan.target, asked):
        yield (f'Ignoring {len(unmatched)} of the IDs in removal_policies, '
               'which match no member')
