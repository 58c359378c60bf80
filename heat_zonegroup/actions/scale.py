"""Resize a group when an OS::Heat::ScalingPolicy signals it."""

from collections.abc import Callable
import functools
import json
from typing import Any, NamedTuple, Optional

from heat.common import exception
from heat.engine import resource, scheduler, stack, template
from heat.objects import resource as db
from heat.scaling import cooldown, scalingutil

from ..internals import hooks, lease, lookup
from ..planning import change, model
from ..planning.spec import request
from ..reading import properties
from . import checks, executor


class Adjustment(NamedTuple):
    amount: float
    kind: str
    min_step: Optional[int]
    cooldown: Optional[float]


class _Cooldown(cooldown.CooldownMixin):
    """Heat's cooldown rules, kept in resource data.

    Heat's own groups use metadata, but writing that breaks the lock of an
    update that is under way.
    """

    _KEY = 'cooldown'

    def __init__(self, group: hooks.Group) -> None:
        self._group = group
        self.name = group.name

    def metadata_get(self) -> dict[str, Any]:
        # The lease says who is scaling, and outlives no engine.
        return {**json.loads(self._group.data().get(self._KEY, '{}')),
                'scaling_in_progress': False}

    def metadata_set(self, metadata: dict[str, Any]) -> None:
        self._group.data_set(self._KEY, json.dumps(metadata))


def adjust(signalled: hooks.Group, adjustment: Adjustment) -> None:
    context, nested_id = signalled.context, signalled.resource_id
    if nested_id is None:
        raise resource.NoActionRequired(signalled.name, 'not yet created')
    scheduler.TaskRunner(_refuse_if_scaling, signalled)()

    with lease.taken(context, nested_id) as ours:
        # Loaded under the lease, so an update either shows here or waits.
        parent = stack.Stack.load(context, signalled.stack.id)
        group = _as_last_applied(parent, signalled) if ours else None
        if group is None:
            raise resource.NoActionRequired(signalled.name, 'it is busy')

        def is_overtaken() -> bool:
            # Any other stack action waits for the lease.
            return bool(ours and ours.is_lost()
                        ) or lookup.is_being_changed(signalled)

        try:
            with group.frozen_properties():
                scheduler.TaskRunner(_scale, group, adjustment, is_overtaken)(
                    timeout=parent.timeout_secs())
        except resource.NoActionRequired:
            raise
        except (Exception, scheduler.Timeout) as error:
            # The group's status stays as it is: a policy cannot find a
            # group that has failed.
            group.announce(executor.SIGNAL, group.FAILED,
                           f'Scaling failed: {error}')
            raise
        finally:
            _forget_cached_attributes(group)
            signalled.attributes.reset_resolved_values()


def _refuse_if_scaling(group: hooks.Group) -> executor.Task:
    if (yield from lease.is_held(group.context, group.resource_id)):
        raise resource.NoActionRequired(group.name, 'due to scaling activity')


def _as_last_applied(parent: stack.Stack, signalled: hooks.Group,
                     ) -> Optional[hooks.Group]:
    """Return the group with the files and environment of its last update.

    Those of its stack may belong to an update that failed before its turn.
    """
    record = db.Resource.get_obj(parent.context, signalled.id, refresh=True)
    if (record.status != signalled.COMPLETE or record.replaced_by
            or record.action in signalled.no_signal_actions
            or parent.IN_PROGRESS in (parent.status,
                                      lookup.root_record(signalled).status)):
        return None
    parent.defn = parent.defn.clone_with_new_template(
        template.Template.load(parent.context, record.current_template_id),
        parent.identifier())
    group = parent[signalled.name]
    return group if type(group) is type(signalled) else None


def _scale(group: hooks.Group, adjustment: Adjustment,
           is_overtaken: Callable[[], bool]) -> executor.Task:
    given = properties.at_run_time(group)
    if given.values['max_size'] is None:
        raise model.PlanError(
            'A scaling policy needs this group to have a max_size.')
    if not group.is_settled():
        raise model.PlanError(
            "The group's last update failed, or it was adopted. Update the "
            'stack first.')
    current = yield from executor.read_when_idle(
        group, given.values['zone_property'].strip(), is_overtaken)
    wanted = checks.Proposal(group, given, current)
    work = executor.Operation(group, wanted, executor.SIGNAL, is_overtaken)

    capacity, size = _capacities(current.layout, wanted.asked, adjustment)
    if size == capacity:
        raise resource.NoActionRequired(group.name, 'no change in capacity')
    timer = _Cooldown(group)
    timer._check_scaling_allowed(adjustment.cooldown)

    try:
        yield from work.run(
            current, functools.partial(change.resize, size=size), undo=None)
    except exception.ResourceFailure:
        if not is_overtaken():
            yield from _drop_unbuilt(work)
        raise
    timer._finished_scaling(adjustment.cooldown,
                            f'{adjustment.kind} : {adjustment.amount}')
    group.announce(executor.SIGNAL, group.COMPLETE,
                   f'Scaled from {capacity} to {size} members')


def _drop_unbuilt(work: executor.Operation) -> executor.Task:
    """Spare later updates the members that may never be built."""
    current = yield from work.read_when_idle()
    if any(member.health is model.Health.UNBUILT
           for member in current.layout.members.values()):
        yield from work.run(current, change.drop_unbuilt, undo=None)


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


def _forget_cached_attributes(group: hooks.Group) -> None:
    """Make the group, and each template around it, report the new members."""
    context = group.context
    stack_id, name = group.stack.id, group.name
    while stack_id is not None:
        record = lookup.resource_record(context, stack_id, name)
        if record is not None and record.attr_data_id:
            db.Resource.attr_data_delete(context, record.id,
                                         record.attr_data_id)
        owner = lookup.stack_record(context, stack_id)
        if owner is None:
            break
        stack_id, name = owner.owner_id, owner.parent_resource_name
