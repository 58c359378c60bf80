"""Show in a dry run what an update would do to the members."""

import functools
from typing import Any

from heat.engine import node_data, stack, stk_defn, update

from . import base, inputs, lookup, nested_template, proposal, validation
from .planning import change, model


def members(group: base.Group) -> list[Any]:
    """Attach the planned nested stack to a group, and preview it."""
    stack_id = lookup.live_stack_id(group.stack)
    if stack_id is not None:
        _use_live_ids(group, stack.Stack.load(group.context, stack_id))

    given = inputs.for_preview(group.properties)
    wanted = proposal.Proposal(group, given)
    current = validation.live_group(group, given.values['zone_property'])
    plan = wanted.decide(current, wanted.asked)
    wanted.check_zones(plan)

    # A null from get_attr must reach a required property as a stand-in.
    unresolved = inputs.at_validation(group.properties, True).partial_members
    planned = nested_template.build({
        name: _definition(plan, member, unresolved)
        for name, member in plan.target.members.items()})
    if not _is_update(group.stack):
        return group.preview_members(planned, None)

    previews = group.preview_members(
        planned, functools.partial(_updates_in_place, plan))
    if current.identity is None and group.stack.parent_resource is not None:
        group.drop_preview()
    return previews


def _definition(plan: change.Change, member: model.Member, keep_nulls: bool,
                ) -> dict[str, Any]:
    if keep_nulls and (member.name in plan.redefined
                       or member.name not in plan.current.members):
        return plan.asked.recipe.definition(member, keep_nulls=True)
    return plan.definition(member)


def _is_update(draft: stack.Stack) -> bool:
    while draft.id is None and draft.parent_resource is not None:
        draft = lookup.parent_of(draft)
    return draft.id is not None


def _updates_in_place(plan: change.Change, name: int) -> bool:
    before = plan.current.members.get(name)
    return (before is not None and before.health is not model.Health.UNHEALTHY
            and plan.current_definitions[name]['type']
            == plan.asked.recipe.resource_type)


def _use_live_ids(group: base.Group, live_stack: stack.Stack) -> None:
    """Make get_resource give the IDs of the resources that will stay.

    It gives names in a dry run, so every member would seem to change.
    """
    used = group.t.required_resource_names().intersection(live_stack)
    if not used:
        return
    verdicts = update.StackUpdate(live_stack, group.stack, None).preview()
    for name in used.difference(verdicts['replaced']):
        draft = group.stack[name].node_data(for_outputs=True).as_dict()
        stk_defn.update_resource_data(
            group.stack.defn, name, node_data.NodeData.from_dict(
                {**draft, 'reference_id': live_stack[name].FnGetRefId()}))
