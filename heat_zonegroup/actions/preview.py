"""Show in a dry run what an update would do to the members."""

from typing import Any, Optional

from heat.engine import stack
from heat.engine.resources import stack_resource

from ..internals import base, drafts, dry_run, type_change
from ..planning import model, plans, report
from ..reading import live, properties, references, surroundings
from . import checks

_Verdicts = dict[int, dry_run.Verdict]


def members(shown: base.GroupBase) -> list[Any]:
    """Attach the planned nested stack to a group, and preview it."""
    known = references.informed(shown)
    group: base.GroupBase = known.part
    given = properties.in_dry_run(group, known.doubts)
    current = live.behind_draft(group, given.zone_property)
    checked = _checked(group, given, current)
    observed = current.observed
    if checked is None:
        draft = surroundings.draft(group, surroundings.requested(group),
                                   observed.definitions, observed.surroundings)
    else:
        plan = checked.plan
        draft = surroundings.draft(
            group, plan.asked.surroundings, _definitions(plan, given),
            {name: observed.surroundings[name] for name in plan.waiting})

    is_update = drafts.is_of_an_update(group.stack)
    # The dry run of an update fails on a previewed stack that stands for no
    # live one.
    if (not is_update or current.stack_id is not None
            or group.stack.parent_resource is None):
        shown.show_in_preview(draft)
    if not is_update:
        previews: list[Any] = draft.preview_resources()
        return previews

    if checked is None:
        verdicts = dict.fromkeys(observed.definitions, dry_run.Verdict(
            report.unknown(given.unknown or given.unknown_in_members),
            dry_run.UPDATED))
    else:
        verdicts = _verdicts(checked, draft, given)
    dry_run.note(draft, {str(name): verdicts[name] for name in verdicts})
    return list(draft.values())


def way_back(group: base.GroupBase, stock: Any) -> None:
    """Have the draft of a stock group preview its members with live values."""
    type_change.share_skiplist(group, stock)
    with_blanks = stock.preview

    def with_live_values() -> Any:
        references.fill_in(stock.stack, [stock])
        previews = with_blanks()
        for member in stock.nested().values():
            _fill_in_references(member)
        return previews

    stock.preview = with_live_values
    # Heat previews a nested stack before it compares it, and the root after.
    if stock.has_nested():
        stock.preview()


def _checked(group: base.GroupBase, given: properties.Given,
             current: live.LiveGroup) -> Optional[checks.Checked]:
    """Return the plan, unless it depends on what a dry run cannot know."""
    # Only for a group that has nothing to lose may defaults stand in.
    if not given.member_type or (given.unknown and current.stack_id):
        return None
    in_doubt = given.unknown or given.unknown_in_members
    try:
        values = (given if in_doubt else properties.at_run_time(group)).values
        return checks.Checks(group, properties.Given(values), current,
                             checks.Depth.DRY_RUN).run(current)
    except model.PlanError:
        if in_doubt:
            return None
        raise


def _verdicts(checked: checks.Checked, draft: stack.Stack,
              given: properties.Given) -> _Verdicts:
    plan = checked.plan
    verdicts = {name: dry_run.Verdict(reason) for name, reason
                in report.reasons(plan, checked.steps).items()}
    dry_run.note_writes(draft.context, checked.current.excused, (
        server.record_id for name in plan.rebuilds()
        for server in checked.current.dead_servers.get(name, ())))
    for name in plan.current.members.keys() & plan.target.members.keys():
        awaited = _awaited(plan, name, given)
        cause = plan.causes.get(name)
        if awaited and (cause is None or (
                cause is model.Cause.REDEFINED
                and awaited.issuperset(plan.differences(name)))):
            verdicts[name] = dry_run.Verdict(report.unknown(awaited),
                                             dry_run.UPDATED)
        elif awaited:
            verdicts[name] = dry_run.Verdict(
                report.in_doubt(verdicts[name].reason, awaited))
        elif name not in verdicts:
            if name in plan.waiting:
                verdicts[name] = dry_run.Verdict(report.WAITING,
                                                 dry_run.UNCHANGED)
            continue
        elif cause is None:
            # Heat may compare the record of a replacement that is given up.
            verdicts[name] = verdicts[name]._replace(outcome=dry_run.UPDATED)

        member = draft[str(name)]
        if isinstance(member, stack_resource.StackResource):
            _look_inside(member, plan, name)
    return verdicts


def _look_inside(member: stack_resource.StackResource, plan: plans.Plan,
                 name: int) -> None:
    """Preview the resources in a member, if it is updated in place."""
    observed = plan.observed
    if (name not in plan.waiting
            and plan.current.members[name].health is not model.Health.MARKED
            and type(member) is surroundings.of(
                observed.surroundings[name]).class_of(
                    observed.definitions[name]['type'])):
        member.preview()
        _fill_in_references(member)


def _fill_in_references(member: Any) -> None:
    if member.has_nested() and not isinstance(member, base.GroupBase):
        references.fill_in(member.nested(), member.nested().values())


def _awaited(plan: plans.Plan, name: int, given: properties.Given,
             ) -> frozenset[str]:
    """Return the properties of a member whose values are not known yet."""
    if name in plan.waiting:
        return frozenset()
    return given.unknown_in_members.intersection(
        plan.asked.spec.values_in(plan.target.members[name].zone))


def _definitions(plan: plans.Plan, given: properties.Given,
                 ) -> model.Definitions:
    result = {}
    for name, member in plan.target.members.items():
        result[name] = definition = plan.definition(member)
        # A null from get_attr must reach a required property as a stand-in.
        if awaited := _awaited(plan, name, given):
            result[name] = {**definition, 'properties': {
                **dict.fromkeys(awaited), **definition.get('properties', {})}}
    return result
