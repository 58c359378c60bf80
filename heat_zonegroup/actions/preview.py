"""Show in a dry run what an update would do to the members."""

from collections.abc import Mapping
from typing import Any, Optional

from heat.engine import node_data, stack, stk_defn, update
from heat.engine.resources import stack_resource

from ..internals import base, drafts, dry_run
from ..planning import model, plans, report
from ..reading import live, properties, surroundings
from . import checks


def members(group: base.GroupBase) -> list[Any]:
    """Attach the planned nested stack to a group, and preview it."""
    _use_live_ids(group)
    given = properties.at_validation(group, strict=True)
    current = live.behind_draft(group, given.zone_property)
    checked = _checked(group, given, current)
    observed = current.observed
    if checked is None:
        # The plan is not known, so the members show as they are.
        reasons = {}
        draft = surroundings.draft(group, surroundings.requested(group),
                                   observed.definitions, observed.surroundings)
    else:
        plan = checked.plan
        reasons = report.reasons(plan, checked.steps)
        draft = surroundings.draft(
            group, plan.asked.surroundings, _definitions(plan, given),
            {name: observed.surroundings[name] for name in plan.waiting})

    is_update = drafts.is_of_an_update(group.stack)
    # The dry run of an update fails on a previewed stack that stands for no
    # live one.
    if (not is_update or current.stack_id is not None
            or group.stack.parent_resource is None):
        group.show_in_preview(draft)
    if not is_update:
        previews: list[Any] = draft.preview_resources()
        return previews
    rebuilt = set()
    if checked is not None:
        _explain(draft, checked.plan, reasons)
        rebuilt = {name for name in checked.plan.rebuilds()
                   if name in checked.current.dead_servers
                   and not isinstance(draft[str(name)],
                                      stack_resource.StackResource)}
    if current.stack_id is not None:
        dry_run.note(group.context, current.stack_id, {
            str(name): dry_run.Verdict(reason, name in rebuilt)
            for name, reason in reasons.items()})
    return list(draft.values())


def _explain(draft: stack.Stack, plan: plans.Plan, reasons: Mapping[int, str],
             ) -> None:
    """Give each member its reason, and look inside those updated in place."""
    for name in plan.target.members:
        member: Any = draft[str(name)]
        before = plan.current.members.get(name)
        if name in plan.waiting and name not in reasons:
            member.status_reason = 'keep its older revision'
        elif name in reasons:
            member.status_reason = reasons[name]
            if (before is not None and name not in plan.waiting
                    and before.health is not model.Health.MARKED
                    and type(member) is surroundings.of(
                        plan.observed.surroundings[name]).class_of(
                            plan.observed.definitions[name]['type'])):
                member.preview()


def _checked(group: base.GroupBase, given: properties.Given,
             current: live.LiveGroup) -> Optional[checks.Checked]:
    """Return the plan, unless it depends on what a dry run cannot know."""
    if not given.member_type:
        return None
    try:
        # Attributes are null in a dry run. Only for a group that has nothing
        # to lose may defaults stand in for them.
        values = (given if current.stack_id is None
                  else properties.at_run_time(group)).values
        return checks.Checks(group, properties.Given(values), current,
                             checks.Depth.DRY_RUN).run(current)
    except model.PlanError:
        # A parent passes the values that it does not know yet as blanks.
        doubt = properties.at_validation(
            group, strict=group.stack.parent_resource is None)
        if doubt.unknown or doubt.unknown_in_members:
            return None
        raise


def _definitions(plan: plans.Plan, given: properties.Given,
                 ) -> model.Definitions:
    result = {}
    for name, member in plan.target.members.items():
        result[name] = definition = plan.definition(member)
        # A null from get_attr must reach a required property as a stand-in.
        if name not in plan.waiting and (
                awaited := given.unknown_in_members.intersection(
                    plan.asked.spec.values_in(member.zone))):
            result[name] = {**definition, 'properties': {
                **dict.fromkeys(awaited), **definition.get('properties', {})}}
    return result


def _use_live_ids(group: base.GroupBase) -> None:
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
