"""Show in a dry run what an update would do to the members."""

from typing import Any

from heat.engine import node_data, stack, stk_defn, update

from ..internals import hooks, lookup, nested_template
from ..planning import change, model
from ..reading import live, properties
from . import checks


def members(group: hooks.Group) -> list[Any]:
    """Attach the planned nested stack to a group, and preview it."""
    _use_live_ids(group)
    given = properties.at_validation(group, strict=True)
    current = group.live_counterpart(given.values['zone_property'])
    planned = _planned(group, given, current)
    template = nested_template.build(planned)
    if not _is_update(group.stack):
        return group.preview_members(template, None)

    def updates_in_place(name: int) -> bool:
        before = current.layout.members.get(name)
        return (before is not None
                and before.health is not model.Health.UNHEALTHY
                and current.observed.definitions[name]['type']
                == planned[name]['type'])

    previews = group.preview_members(template, updates_in_place)
    if current.identity is None and group.stack.parent_resource is not None:
        group.drop_preview()
    return previews


def _planned(group: hooks.Group, given: properties.Inputs, current: live.Group,
             ) -> change.Definitions:
    """Return the members after the update, or as they are if it is unknown."""
    if not given.values['resource_def']['type']:
        return current.observed.definitions
    try:
        # Attributes are null in a dry run. Only for a group that has nothing
        # to lose may defaults stand in for them.
        wanted = checks.Proposal(
            group, properties.Inputs(given.values) if current.identity is None
            else properties.at_run_time(group), current)
        plan = wanted.decide_with_nova(current, wanted.asked)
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
                plan.asked.recipe.values_in(member.zone)):
            result[name] = {**definition, 'properties': {
                **dict.fromkeys(awaited), **definition.get('properties', {})}}
    return result


def _is_update(draft: stack.Stack) -> bool:
    while draft.id is None and draft.parent_resource is not None:
        draft = lookup.parent_of(draft)
    return draft.id is not None


def _use_live_ids(group: hooks.Group) -> None:
    """Make get_resource give the IDs of the resources that will stay.

    It gives names in a dry run, so every member would seem to change.
    """
    used = group.t.required_resource_names()
    stack_id = used and lookup.live_stack_id(group.stack)
    if not stack_id:
        return
    live_stack = stack.Stack.load(group.context, stack_id)
    verdicts = update.StackUpdate(live_stack, group.stack, None).preview()
    for name in used.intersection(verdicts['unchanged'] + verdicts['updated']):
        draft = group.stack[name].node_data(for_outputs=True).as_dict()
        stk_defn.update_resource_data(
            group.stack.defn, name, node_data.NodeData.from_dict(
                {**draft, 'reference_id': live_stack[name].FnGetRefId()}))
