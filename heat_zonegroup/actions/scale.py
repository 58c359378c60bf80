"""Resize a group when an OS::Heat::ScalingPolicy signals it."""

import functools
from typing import NamedTuple, Optional

from heat.common import exception
from heat.engine import resource, scheduler, stack, template
from heat.scaling import scalingutil

from ..internals import cooldown, hooks, lease, nested_stack, records, writes
from ..planning import change, model
from ..planning.spec import request
from ..reading import properties
from . import checks, executor

_SIGNAL = 'SIGNAL'


class Adjustment(NamedTuple):
    amount: float
    kind: str
    min_step: Optional[int]
    cooldown: Optional[float]


def adjust(signalled: hooks.GroupBase, adjustment: Adjustment) -> None:
    context, nested_id = signalled.context, signalled.resource_id
    if nested_id is None:
        raise resource.NoActionRequired(signalled.name, 'not yet created')
    scheduler.TaskRunner(_refuse_if_scaling, signalled)()

    with lease.taken(context, nested_id) as ours:
        # Loaded under the lease, so an update either shows here or waits.
        parent = stack.Stack.load(context, signalled.stack.id)
        group = _as_last_applied(parent, signalled)
        if ours is None or group is None:
            raise resource.NoActionRequired(signalled.name, 'it is busy')
        nested = nested_stack.NestedStack(
            group, functools.partial(_must_give_way, group, ours))
        try:
            with group.frozen_properties():
                scheduler.TaskRunner(_scale, group, nested, adjustment)(
                    timeout=group.stack.timeout_secs())
        except resource.NoActionRequired:
            raise
        except (Exception, scheduler.Timeout) as error:
            # The group's status stays as it is: a policy cannot find a
            # group that has failed.
            group.announce(_SIGNAL, group.FAILED, f'Scaling failed: {error}')
            raise
        finally:
            writes.forget_cached_attributes(context, group.stack.id,
                                            group.name)
            signalled.attributes.reset_resolved_values()


def wait_for_scaling(group: hooks.GroupBase) -> nested_stack.Task:
    while group.resource_id and (
            yield from lease.is_held(group.context, group.resource_id)):
        yield


def _refuse_if_scaling(group: hooks.GroupBase) -> nested_stack.Task:
    if (yield from lease.is_held(group.context, group.resource_id)):
        raise resource.NoActionRequired(group.name, 'due to scaling activity')


def _must_give_way(group: hooks.GroupBase, ours: lease.Lease) -> bool:
    """Yield to an update or a delete. Any other action waits for the lease."""
    record = records.refreshed(group)
    return ours.is_lost() or (record.action in (group.UPDATE, group.DELETE)
                              and record.status != group.COMPLETE)


def _as_last_applied(parent: stack.Stack, signalled: hooks.GroupBase,
                     ) -> Optional[hooks.GroupBase]:
    """Return the group with the files and environment of its last update.

    Those of its stack may belong to an update that failed before its turn.
    """
    record = records.refreshed(signalled)
    if (record.status != signalled.COMPLETE or record.replaced_by
            or record.action in signalled.no_signal_actions
            or parent.IN_PROGRESS in (parent.status,
                                      records.root_stack(signalled).status)):
        return None
    parent.defn = parent.defn.clone_with_new_template(
        template.Template.load(parent.context, record.current_template_id),
        parent.identifier())
    group = parent[signalled.name]
    return group if type(group) is type(signalled) else None


def _scale(group: hooks.GroupBase, nested: nested_stack.NestedStack,
           adjustment: Adjustment) -> nested_stack.Task:
    given = properties.at_run_time(
        group, written=group.t.properties(group.properties_schema).data)
    if given.values['max_size'] is None:
        raise model.PlanError(
            'A scaling policy needs this group to have a max_size.')
    if not group.has_applied_its_template():
        raise model.PlanError(
            "The group's last update failed, or it was adopted. Update the "
            'stack first.')
    work = executor.Executor(group, given, nested, _SIGNAL)
    current = yield from work.read_when_idle()
    checker = checks.Checks(group, given, current)

    capacity, size = _capacities(current.layout, checker.asked, adjustment)
    if size == capacity:
        raise resource.NoActionRequired(group.name, 'no change in capacity')
    timer = cooldown.Cooldown(group, adjustment.cooldown)
    timer.check_is_over()

    try:
        yield from work.run(current, checker,
                            functools.partial(change.resize, size=size))
    except exception.ResourceFailure:
        if not nested.is_overtaken():
            yield from _drop_unbuilt(work, checker)
        raise
    timer.begin(f'{adjustment.kind} : {adjustment.amount}')
    group.announce(_SIGNAL, group.COMPLETE,
                   f'Scaled from {capacity} to {size} members')


def _drop_unbuilt(work: executor.Executor, checker: checks.Checks,
                  ) -> nested_stack.Task:
    """Spare later updates the members that may never be built."""
    current = yield from work.read_when_idle()
    if any(member.health is model.Health.UNBUILT
           for member in current.layout.members.values()):
        yield from work.run(current, checker, change.drop_unbuilt)


def _capacities(layout: model.Layout, asked: request.Request,
                adjustment: Adjustment) -> tuple[int, int]:
    """Return the capacity before and after an adjustment."""
    members = layout.members.values()
    # Like Heat's own groups, start from the members that work.
    capacity = sum(m.healthy for m in members)
    size = int(scalingutil.calculate_new_capacity(
        capacity, adjustment.amount, adjustment.kind, adjustment.min_step,
        asked.min_size, asked.max_size))
    if adjustment.amount > 0 and adjustment.kind != scalingutil.EXACT_CAPACITY:
        # Unlike them, never drop a repairable member on a signal to grow.
        size = max(size, sum(m.health is not model.Health.UNBUILT
                             for m in members))
    return capacity, asked.clamp(size)
