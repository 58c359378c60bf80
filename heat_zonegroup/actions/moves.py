"""The checks on giving a member another zone, or its first."""

import collections
from collections.abc import Mapping
import functools
from typing import Any

from heat.engine import stack

from ..internals import base, volumes
from ..planning import model, plans
from ..reading import live, parts, surroundings


def check_volumes(group: base.GroupBase, plan: plans.Plan) -> None:
    """Refuse a move that would delete a volume, unless that is allowed."""
    if plan.asked.discard_volumes:
        return
    for name in plan.moves_with_data():
        if lost := parts.first_lost_volume(
                _as_built(group, plan, name),
                _as_planned(group, plan, name, plan.redefined[name])):
            raise model.PlanError(
                f'Moving member {name} ({plan.causes[name].value}) would '
                f'delete the volume of resource {lost}. Add the member to '
                'protected_members, give that resource a deletion_policy '
                'that keeps its data in an earlier update, or set '
                'discard_volumes_on_move.')


def check_edits(group: base.GroupBase, plan: plans.Plan,
                current: live.LiveGroup, thoroughly: bool) -> None:
    """Refuse an edit that changes a zone inside a member, at a loss.

    Unless that is done thoroughly, one member stands for all that are alike.
    """
    spec, kinds = plan.asked.spec, _alike(plan)
    held = parts.zones_held(str(current.stack_id)) if kinds else {}
    for names in kinds:
        # Its template may have picked a zone, which the group now gives.
        hands_over = (spec.zone_property in spec.schema.properties and not
                      plan.current.members[names[0]].as_defined().zone)
        for name in names if thoroughly else names[:1]:
            for change in parts.rezonings(
                    _as_built(group, plan, name), held, functools.partial(
                        _as_planned, group, plan, name, plan.redefined[name]),
                    of_servers=hands_over):
                if not _is_free(change, name in current.all_servers_go):
                    _check_rezoning(plan, name, change, hands_over)


def _is_free(change: parts.Rezoning, all_servers_go: bool) -> bool:
    """Return whether a part only gains a zone as it is replaced anyway."""
    return change.is_first_zone and (
        change.goes_anyway or (change.is_server and all_servers_go))


def _check_rezoning(plan: plans.Plan, name: int, change: parts.Rezoning,
                    hands_over: bool) -> None:
    key = plan.asked.spec.zone_property
    if change.loses_data and not plan.asked.discard_volumes:
        raise model.PlanError(
            f'The edit to member {name} gives resource {change.path} another '
            'availability_zone, which would delete its volume. '
            + volumes.HOW_TO_GO_ON)
    handed = plan.redefined[name].get('properties', {}).get(key)
    if hands_over and change.is_server and change.zone in (None, handed):
        raise model.PlanError(
            f'The server {change.path} would be replaced, and lose the zone '
            f'that the template of member {name} gave it. List the zones in '
            f'this same update, or give {key} a map from each member name to '
            'exactly the zone that it has.')


def _alike(plan: plans.Plan) -> list[list[int]]:
    """Sort the edited members by zone, old revision and what changes."""
    kinds = collections.defaultdict(list)
    for name in sorted(plan.redefined.keys() - set(plan.relocations())):
        before = plan.current.members[name]
        if before.health not in plans.NOTHING_TO_KEEP:
            kinds[(before.as_defined().zone,
                   plan.observed.surroundings_of(name),
                   *plan.differences(name))].append(name)
    return list(kinds.values())


def with_zones_gained(group: base.GroupBase, plan: plans.Plan,
                      current: live.LiveGroup) -> plans.Plan:
    """Give its zone to each zoneless member that is changed anyway, if fit."""
    spec, gains = plan.asked.spec, {}
    unzoned = [name for name in {*plan.redefined, *plan.repairs()}
               if plan.target.members[name].is_unzoned
               and name not in plan.waiting]
    held = parts.zones_held(str(current.stack_id)) if unzoned else {}
    for name in unzoned:
        zoned = plan.target.members[name]._replace(defined_as=None)
        if not spec.map_without(zoned):
            definition = spec.definition(zoned)
            if _should_gain(group, plan, name, definition, current, held):
                gains[name] = zoned, definition
    return plan.with_definitions(gains)


def _should_gain(group: base.GroupBase, plan: plans.Plan, name: int,
                 with_zone: model.Definition, current: live.LiveGroup,
                 held: Mapping[str, Any]) -> bool:
    """Return whether naming a member's zone spares something, or is free.

    It replaces a server or volume that had none, even one that stands there.
    It spares them if the member's template used to pick that zone itself.
    """
    member = plan.target.members[name]
    is_listed = member.zone in plan.asked.zones.listed
    if member.health is model.Health.MARKED:
        return is_listed
    built = _as_built(group, plan, name)
    without = _as_planned(group, plan, name, plan.definition(member))
    if parts.may_take_a_servers_zone(held, without):
        return True
    # In doubt, naming the zone is what replaces.
    anyway = parts.replaced(built, without, unknown_zones_change=False)
    zoned = parts.replaced(built, _as_planned(group, plan, name, with_zone),
                           unknown_zones_change=True)
    servers = parts.server_paths(built)
    if name in current.all_servers_go:
        anyway, zoned = anyway | servers, zoned | servers
    return zoned < anyway or (is_listed and zoned == anyway
                              and bool(servers) and servers <= anyway)


def _as_built(group: base.GroupBase, plan: plans.Plan, name: int,
              ) -> stack.Stack:
    return surroundings.draft(group, plan.observed.surroundings_of(name),
                              {name: plan.observed.definitions[name]})


def _as_planned(group: base.GroupBase, plan: plans.Plan, name: int,
                definition: model.Definition) -> stack.Stack:
    return surroundings.draft(group, plan.surroundings_of(name),
                              {name: definition})
