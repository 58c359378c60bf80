"""Show in a dry run what an update would do to the members."""

from typing import Any

from heat.engine import node_data, stack, stk_defn, update

from ..internals import drafts, hooks
from ..planning import model
from ..reading import live, properties
from . import checks


def members(group: hooks.GroupBase) -> list[Any]:
    """Attach the planned nested stack to a group, and preview it."""
    _use_live_ids(group)
    given = properties.at_validation(group, strict=True)
    current = live.behind_draft(group, given.zone_property)
    planned = _planned(group, given, current)
    if not drafts.is_of_an_update(group.stack):
        return drafts.preview(group, planned, lambda name: True)

    def updates_in_place(name: int) -> bool:
        before = current.layout.members.get(name)
        return (before is not None
                and before.health is not model.Health.UNHEALTHY
                and current.observed.definitions[name]['type']
                == planned[name]['type'])

    previews = drafts.preview(group, planned, updates_in_place)
    if current.stack_id is None and group.stack.parent_resource is not None:
        group.forget_members()
    return previews


def _planned(group: hooks.GroupBase, given: properties.Given,
             current: live.LiveGroup) -> model.Definitions:
    """Return the members after the update, or as they are if it is unknown."""
    if not given.member_type:
        return current.observed.definitions
    try:
        # Attributes are null in a dry run. Only for a group that has nothing
        # to lose may defaults stand in for them.
        values = (given if current.stack_id is None
                  else properties.at_run_time(group)).values
        plan = checks.Checks(
            group, properties.Given(values), current, checks.Depth.DRY_RUN,
        ).run(current).plan
    except model.PlanError:
        # A parent passes the values that it does not know yet as blanks.
        doubt = properties.at_validation(
            group, strict=group.stack.parent_resource is None)
        if doubt.unknown or doubt.unknown_in_members:
            return current.observed.definitions
        raise

    result = {}
    for name, member in plan.target.members.items():
        result[name] = definition = plan.definition(member)
        # A null from get_attr must reach a required property as a stand-in.
        if awaited := given.unknown_in_members.intersection(
                plan.asked.spec.values_in(member.zone)):
            result[name] = {**definition, 'properties': {
                **dict.fromkeys(awaited), **definition.get('properties', {})}}
    return result


def _use_live_ids(group: hooks.GroupBase) -> None:
    """Make get_resource give the IDs of the resources that will stay.

    It gives names in a dry run, so every member would seem to change.
    """
    used = group.t.required_resource_names()
    stack_id = used and drafts.live_stack_id(group.stack)
    if not stack_id:
        return
    live_stack = stack.Stack.load(group.context, stack_id)
    verdicts = update.StackUpdate(live_stack, group.stack, None).preview()
    for name in used.intersection(verdicts['unchanged'] + verdicts['updated']):
        draft = group.stack[name].node_data(for_outputs=True).as_dict()
        stk_defn.update_resource_data(
            group.stack.defn, name, node_data.NodeData.from_dict(
                {**draft, 'reference_id': live_stack[name].FnGetRefId()}))
