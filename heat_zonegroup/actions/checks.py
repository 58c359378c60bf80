"""Gather what the planner needs to know, and check what it decides."""

from collections.abc import Callable, Mapping
from typing import Any, Optional

from .. import config
from ..internals import hooks
from ..planning import change, model, removals, rollout
from ..planning.spec import request
from ..reading import identities, live, member_type, nova, properties, volumes

Decide = Callable[[request.Request, model.Observed], change.Change]


class Proposal:
    """What one operation asks of a group."""

    def __init__(self, group: hooks.Group, given: properties.Inputs,
                 current: live.Group) -> None:
        check_size('count', given.values['count'])
        check_size('max_size', given.values['max_size'])
        check_size('min_size', given.values['min_size'])

        self._group = group
        self._nova = nova.Zones(group)
        self._type = member_type.MemberType(
            group, given.values['resource_def']['type'],
            needed=given.values['count'] != 0
            or bool(given.values['max_size']))
        discovers = request.discovery_patterns(given.values)
        self.asked = request.parse(
            given.values, self._type.summary(given.unknown_in_members),
            self._nova.availability if discovers else model.EMPTY,
            {m.zone for m in current.layout.members.values() if m.zone},
        )._replace(read_by_name=group.members_read_by_name())
        check_size('The size that the zones give', self.asked.stated_size())

    def decide(self, current: live.Group, asked: request.Request,
               decide: Decide = change.decide) -> change.Change:
        observed = current.observed
        if current.identity is not None:
            observed = observed._replace(matches=identities.match(
                self._group.context, current.identity.stack_id,
                removals.new_entries(observed, asked)))
        return decide(asked, observed)

    def decide_with_nova(self, current: live.Group, asked: request.Request,
                         decide: Decide = change.decide) -> change.Change:
        """Decide, and again if Nova is without some of the servers' zones."""
        plan = self.decide(current, asked, decide)
        if not (self._type.is_server and plan.target.members
                and asked.recipe.zone_property == 'availability_zone'):
            return plan
        if plan.builds_anyone() and (down := self._nova.unavailable(asked)):
            plan = self.decide(current, asked.with_zones_down(down), decide)
        self._nova.check_servers(plan)
        return plan

    def check_values(self, plan: change.Change, with_constraints: bool = True,
                     with_lookups: bool = True) -> None:
        if plan.asked.recipe.schema.checked and plan.target.members:
            self._type.check_inner_group(plan)
            self._type.check_values(plan, with_constraints, with_lookups)

    def check_volumes(self, plan: change.Change, current: live.Group) -> None:
        if plan.asked.discard_volumes:
            return
        for name in plan.moves_with_data():
            if lost := volumes.first_lost(
                    self._group.draft_as_built(
                        {name: plan.observed.definitions[name]},
                        current.template_ids[name]),
                    self._group.draft({name: plan.redefined[name]})):
                raise model.PlanError(
                    f'Moving member {name} ({plan.causes[name].value}) would '
                    f'delete the volume of resource {lost}. Add the member to '
                    'protected_members, give that resource a deletion_policy '
                    'that keeps its data in an earlier update, or set '
                    'discard_volumes_on_move.')


def check_size(what: str, size: Optional[int]) -> None:
    for option, limit in config.size_limits().items():
        if (size or 0) > limit:
            raise model.PlanError(
                f"{what} is {size}, above this cloud's limit of {limit} "
                f'({option}).')


def batch_policy(update_policy: Mapping[str, Any], plan: change.Change,
                 creating: bool) -> Optional[rollout.Policy]:
    """Return the part of the update_policy that applies to a change."""
    settings = update_policy['batch_create' if creating else 'rolling_update']
    policy = rollout.Policy(**settings) if settings else None
    return policy if policy and (creating or plan.is_rollout(policy)) else None
