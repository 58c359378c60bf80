"""The checks on giving a member another zone, or its first."""

from heat.engine import stack

from ..internals import hooks
from ..planning import model, plans
from ..reading import live, parts, surroundings


def check_volumes(group: hooks.GroupBase, plan: plans.Plan) -> None:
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


def with_zones_gained(group: hooks.GroupBase, plan: plans.Plan,
                      current: live.LiveGroup) -> plans.Plan:
    """Give its zone to each zoneless member where that costs nothing more.

    Naming the zone replaces a server even if it stands there, and may replace
    a volume.
    """
    gains = {}
    for name in {*plan.redefined, *plan.repairs()} - plan.waiting:
        member = plan.target.members[name]
        if not (member.is_unzoned and member.zone in plan.asked.zones.listed):
            continue
        zoned = member._replace(defined_as=None)
        if plan.asked.spec.map_without(zoned):
            continue
        definition = plan.asked.spec.definition(zoned)
        planned = _as_planned(group, plan, name, plan.definition(member))
        if member.health is model.Health.UNHEALTHY or (
                (name in current.all_servers_go or parts.replaces_every_server(
                    _as_built(group, plan, name), planned))
                and not parts.first_lost_volume(
                    planned, _as_planned(group, plan, name, definition))):
            gains[name] = zoned, definition
    return plan.with_definitions(gains)


def _as_built(group: hooks.GroupBase, plan: plans.Plan, name: int,
              ) -> stack.Stack:
    return surroundings.draft(group, plan.observed.surroundings_of(name),
                              {name: plan.observed.definitions[name]})


def _as_planned(group: hooks.GroupBase, plan: plans.Plan, name: int,
                definition: model.Definition) -> stack.Stack:
    return surroundings.draft(group, plan.surroundings_of(name),
                              {name: definition})
