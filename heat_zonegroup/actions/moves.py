"""The checks on giving a member another zone, or its first."""

import collections
from collections.abc import Mapping
import enum
import functools
from typing import Any, Optional

from heat.engine import stack

from ..internals import base, volumes
from ..planning import model, plans
from ..reading import live, parts, surroundings


class _Gain(enum.Enum):
    """Why a member that had no zone is given the one where it stands."""

    # Its template used to pick that zone itself.
    SPARES_SOMETHING = enum.auto()
    # All that the zone replaces is replaced anyway.
    IS_FREE = enum.auto()


_Gains = dict[int, tuple[model.Member, model.Definition]]


def checked(group: base.GroupBase, plan: plans.Plan, current: live.LiveGroup,
            thoroughly: bool) -> plans.Plan:
    """Return the plan with the zones that members gain, or refuse it."""
    gains = _zones_gained(group, plan, current)
    plan = plan.with_definitions(gains[_Gain.SPARES_SOMETHING])
    _check_volumes(group, plan)
    _check_edits(group, plan, current, thoroughly)
    return plan.with_definitions(gains[_Gain.IS_FREE])


def _check_volumes(group: base.GroupBase, plan: plans.Plan) -> None:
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


def _check_edits(group: base.GroupBase, plan: plans.Plan,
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
                _check_rezoning(plan, name, change, hands_over)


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


def _zones_gained(group: base.GroupBase, plan: plans.Plan,
                  current: live.LiveGroup) -> dict[_Gain, _Gains]:
    """Give its zone to each zoneless member that is changed anyway, if fit."""
    spec = plan.asked.spec
    gains: dict[_Gain, _Gains] = {kind: {} for kind in _Gain}
    unzoned = [name for name in {*plan.redefined, *plan.repairs()}
               if plan.target.members[name].is_unzoned
               and name not in plan.waiting]
    held = parts.zones_held(str(current.stack_id)) if unzoned else {}
    for name in unzoned:
        zoned = plan.target.members[name]._replace(defined_as=None)
        if not spec.map_without(zoned):
            definition = spec.definition(zoned)
            if kind := _gain(group, plan, name, definition, current, held):
                gains[kind][name] = zoned, definition
    return gains


def _gain(group: base.GroupBase, plan: plans.Plan, name: int,
          with_zone: model.Definition, current: live.LiveGroup,
          held: Mapping[str, Any]) -> Optional[_Gain]:
    """Return the reason to name a member's zone, if there is one.

    It replaces a server or volume that had none, even one that stands there.
    """
    member = plan.target.members[name]
    if_free = _Gain.IS_FREE if member.zone in plan.asked.zones.listed else None
    if member.health is model.Health.MARKED:
        return if_free
    built = _as_built(group, plan, name)
    without = _as_planned(group, plan, name, plan.definition(member))
    if parts.may_take_a_servers_zone(held, without):
        return _Gain.SPARES_SOMETHING
    # In doubt, naming the zone is what replaces.
    anyway = parts.replaced(built, without, unknown_zones_change=False)
    zoned = parts.replaced(built, _as_planned(group, plan, name, with_zone),
                           unknown_zones_change=True)
    servers = parts.server_paths(built)
    if name in current.all_servers_go:
        anyway, zoned = anyway | servers, zoned | servers
    if zoned < anyway:
        return _Gain.SPARES_SOMETHING
    is_free = zoned == anyway and servers and servers <= anyway
    return if_free if is_free else None


def _as_built(group: base.GroupBase, plan: plans.Plan, name: int,
              ) -> stack.Stack:
    return surroundings.draft(group, plan.observed.surroundings_of(name),
                              {name: plan.observed.definitions[name]})


def _as_planned(group: base.GroupBase, plan: plans.Plan, name: int,
                definition: model.Definition) -> stack.Stack:
    return surroundings.draft(group, plan.surroundings_of(name),
                              {name: definition})
