"""The checks on giving a member another zone, or its first."""

from collections.abc import Iterable

from heat.engine import stack

from ..internals import base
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
    for name in _one_of_each_edit(plan):
        if lost := parts.first_rezoned_volume(
                _as_built(group, plan, name),
                _as_planned(group, plan, name, plan.redefined[name])):
            raise model.PlanError(
                f'The edit to member {name} gives resource {lost} another '
                'availability_zone, which would delete its volume. Leave its '
                'zone as it is, give it a deletion_policy that keeps its data '
                'in an earlier update, or set discard_volumes_on_move.')


def _one_of_each_edit(plan: plans.Plan) -> Iterable[int]:
    """Return a member for each zone, old revision and set of changes."""
    spec = plan.asked.spec
    samples: dict[tuple[object, ...], int] = {}
    for name in sorted(plan.redefined.keys() - set(plan.relocations())):
        before = plan.current.members[name]
        # It cannot be parsed until Nova has said where it stands.
        lacks_zone = (before.zone is None
                      and spec.zone_property in spec.schema.required)
        if before.health not in plans.NOTHING_TO_KEEP and not lacks_zone:
            samples.setdefault(
                (before.zone, before.is_unzoned,
                 plan.observed.surroundings_of(name), *plan.differences(name)),
                name)
    return samples.values()


def with_zones_gained(group: base.GroupBase, plan: plans.Plan,
                      current: live.LiveGroup) -> plans.Plan:
    """Give its zone to each zoneless member that is changed anyway, if fit."""
    spec, gains = plan.asked.spec, {}
    for name in {*plan.redefined, *plan.repairs()} - plan.waiting:
        member = plan.target.members[name]
        zoned = member._replace(defined_as=None)
        if member.is_unzoned and not spec.map_without(zoned):
            definition = spec.definition(zoned)
            if _should_gain(group, plan, name, definition, current):
                gains[name] = zoned, definition
    return plan.with_definitions(gains)


def _should_gain(group: base.GroupBase, plan: plans.Plan, name: int,
                 with_zone: model.Definition, current: live.LiveGroup) -> bool:
    """Return whether naming a member's zone spares something, or is free.

    It replaces a server or volume that had none, even one that stands there.
    It spares them if the member's template used to pick that zone itself.
    """
    member, spec = plan.target.members[name], plan.asked.spec
    is_listed = member.zone in plan.asked.zones.listed
    if spec.zone_property in spec.schema.required:
        return True
    if member.health is model.Health.MARKED:
        return is_listed
    built = _as_built(group, plan, name)
    anyway = parts.replaced(
        built, _as_planned(group, plan, name, plan.definition(member)))
    zoned = parts.replaced(built, _as_planned(group, plan, name, with_zone))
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
