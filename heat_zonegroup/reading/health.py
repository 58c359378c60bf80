"""Add what Nova knows of the servers to what Heat's records say of a group."""

import collections
from collections.abc import Collection, Sequence
from typing import NamedTuple, Optional

from ..internals import base, volumes
from ..planning import model, plans, standing
from ..planning.spec import request
from . import live, nova, properties, servers

_Health = model.Health
_CHOICES = frozenset(cause for cause in model.Cause
                     if cause.name.startswith('SHRINK'))
_WORST_FIRST = _Health.DEAD, _Health.STOPPED, _Health.HEALTHY


class _Seen(NamedTuple):
    server: servers.Found
    answer: nova.Server

    @property
    def is_dead(self) -> bool:
        return self.answer.health is _Health.DEAD

    @property
    def zone(self) -> Optional[str]:
        return self.answer.zone or self.server.given_zone or None

    @property
    def is_to_go(self) -> bool:
        record = self.server.record
        return self.is_dead or (record.is_marked and not record.failed_a_check)

    @property
    def must_stay(self) -> bool:
        return self.holds_data or not self.server.may_be_replaced

    @property
    def holds_data(self) -> bool:
        return self.answer.exists and volumes.takes_a_volume_along(
            self.server.record.properties)


def matters_to_any_plan(group: base.GroupBase, current: live.LiveGroup,
                        asked: request.Request) -> bool:
    members = current.layout.members.values()
    return bool(members) and bool(
        asked.auto_repair or current.last_seen
        or properties.reads_member_details(group)
        or any(m.health in (_Health.FAILED, _Health.MARKED)
               for m in members)
        or has_unlocated_members(current, asked))


def has_unlocated_members(current: live.LiveGroup, asked: request.Request,
                          ) -> bool:
    return bool(asked.zones.listed) and any(
        member.zone is None for member in current.layout.members.values())


def matters_to(plan: plans.Plan, min_in_service: int) -> bool:
    """Return whether a plan made without Nova could be another with it."""
    stays = plan.current.members.keys() & plan.target.members.keys()
    leaves = len(stays) < len(plan.current.members)
    return bool(plan.redefined or (stays and leaves and (
        min_in_service or not _CHOICES.isdisjoint(plan.causes.values()))))


def add(group: base.GroupBase, current: live.LiveGroup,
        asked: request.Request, cloud: nova.Nova) -> live.LiveGroup:
    """Return a live group with its dead, stopped and misplaced members."""
    if current.stack_id is None or current.has_health:
        return current
    # The others have failed, and Heat knows what to do about them.
    found = [server for server in servers.find(current.stack_id)
             if server.record.works or server.record.action == standing.CHECK]
    answers = cloud.servers([server.id for server in found])
    seen = [_Seen(server, answers[server.id]) for server in found]
    if excused := _excused(group, current, seen):
        current = live.of(group, asked.spec.zone_property, excused)

    members = dict(current.layout.members)
    by_member = collections.defaultdict(list)
    for each in seen:
        if each.server.member in members:
            by_member[each.server.member].append(each)
    for name, own in by_member.items():
        if members[name].healthy:
            members[name] = members[name]._replace(health=min(
                (each.answer.health for each in own), key=_WORST_FIRST.index))
    whereabouts = {
        name: place for name, own in by_member.items() if asked.zones.listed
        and (place := _whereabouts(members[name], own, asked, cloud))}
    unzoned = [name for name in by_member if members[name].zone is None]
    if any(each.answer == nova.Server() and not each.zone
           for name in unzoned for each in by_member[name]):
        # Counting only some of them could show an imbalance that is not there.
        for name in unzoned:
            whereabouts.pop(name, None)
    dead = {name: gone for name, own in by_member.items()
            if (gone := [each for each in own if each.is_dead])}

    return current._replace(
        observed=current.observed._replace(
            layout=current.layout._replace(members=members),
            whereabouts=whereabouts,
            spared=frozenset(
                name for name, gone in dead.items()
                if members[name].health is _Health.DEAD
                and any(each.must_stay for each in gone))),
        has_health=True,
        dead_servers={
            name: [live.DeadServer(server.record.id, server.id,
                                   answer.exists and server.is_disposable
                                   and server.may_be_replaced)
                   for server, answer in gone] for name, gone in dead.items()},
        all_servers_go=frozenset(name for name, own in by_member.items()
                                 if all(each.is_to_go for each in own)))


def _whereabouts(member: model.Member, own: Sequence[_Seen],
                 asked: request.Request, cloud: nova.Nova,
                 ) -> Optional[model.Whereabouts]:
    # Any other zone than the one that its template chose would replace it.
    is_chosen_inside = member.as_defined().zone is None
    zone, *others = {(is_chosen_inside and each.server.given_zone) or each.zone
                     for each in own}
    if others or zone is None:
        return None
    wanted = _real_zone(member, asked)
    # A zone that Nova does not have is a label, which no server stands in.
    is_elsewhere = wanted not in (None, zone) and cloud.has_zone(wanted)
    return model.Whereabouts(zone, is_elsewhere, was_given_zone=any(
        each.server.given_zone == wanted for each in own))


def stand_elsewhere(group: base.GroupBase, members: Collection[model.Member],
                    asked: request.Request) -> bool:
    """Return whether some members' servers were not given their zone."""
    wanted = {member.name: _real_zone(member, asked) for member in members}
    return any(server.given_zone != wanted[server.member] for server
               in servers.find(group.resource_id, wanted))


def _real_zone(member: model.Member, asked: request.Request) -> Optional[str]:
    zone = member.as_defined().zone
    return zone and str(asked.spec.real_zone(member.name, zone),
                        ).partition(':')[0]


def _excused(group: base.GroupBase, current: live.LiveGroup,
             seen: Sequence[_Seen]) -> set[int]:
    """Return the records whose failed check is no reason to replace them.

    Heat replaces whatever fails a check, but a server fails it for being
    stopped, a volume for being backed up, and either for a timeout.
    """
    excused = {each.server.record.id for each in seen
               if each.server.record.failed_a_check
               and (each.holds_data or not each.is_dead)}
    if failed := [name for name, member in current.layout.members.items()
                  if member.needs_repair]:
        excused.update(
            volume.record.id for volume in servers.volumes_that_failed_a_check(
                str(current.stack_id), failed)
            if not _was_not_found(volume))
    return excused


def _was_not_found(volume: servers.Found) -> bool:
    # The ID shows that Cinder answered: an endpoint can be not found, too.
    reason = volume.record.reason
    return volume.id in reason and 'could not be found' in reason
