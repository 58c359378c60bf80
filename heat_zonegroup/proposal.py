"""Gather what the planner needs to know, and check what it decides."""

from collections.abc import Mapping
from typing import Any, Optional

from heat.engine import resource, stack

from . import config, inputs, live, member_type, nova
from .planning import change, model, planner, request, rollout


class Proposal:
    """What one operation asks of a group."""

    def __init__(self, group: resource.Resource, given: inputs.Inputs) -> None:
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
            self._nova.availability if discovers else model.EMPTY)
        check_size('The size that the zones give', self.asked.stated_size())

    def decide(self, group: live.Group, asked: request.Request,
               restore: Optional[model.Layout] = None) -> change.Change:
        unbound = planner.unbound_ids(restore or group.layout, asked)
        return change.decide(asked, group.layout, group.definitions,
                             self._names_by_id(group) if unbound else {},
                             restore)

    def _names_by_id(self, group: live.Group) -> dict[str, int]:
        if group.identity is None:
            return {}
        context = self._group.context
        nested = stack.Stack.load(context, group.identity.stack_id)
        names = {str(member.FnGetRefId()): int(name)
                 for name, member in nested.items()}
        # Heat shows only the newest resource of a member being replaced.
        replaced = {replacement.name for replacement in group.replacements}
        names.update((record.physical_resource_id, int(record.name))
                     for record in live.records(context, nested.id)
                     if int(record.name) in replaced)
        return names

    def check_values(self, plan: change.Change, with_constraints: bool = True,
                     with_lookups: bool = True) -> None:
        if plan.asked.recipe.schema.checked and plan.target.members:
            self._type.check_inner_group(plan)
            self._type.check_values(plan, with_constraints, with_lookups)

    def check_zones(self, plan: change.Change) -> None:
        if self._type.is_server and plan.target.members:
            self._nova.check_servers(plan)


def check_size(what: str, size: Optional[int]) -> None:
    for option, limit in config.size_limits().items():
        if (size or 0) > limit:
            raise model.PlanError(
                f"{what} is {size}, above this cloud's limit of {limit} "
                f'({option}).')


def batch_policy(update_policy: Mapping[str, Any], plan: change.Change,
                 creating: bool) -> Optional[rollout.Policy]:
    """Return the part of the update_policy that applies to a change."""
    if creating:
        settings = update_policy['batch_create']
    else:
        settings = plan.is_rollout() and update_policy['rolling_update']
    return rollout.Policy(**settings) if settings else None
