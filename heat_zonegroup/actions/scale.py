"""Resize or repair a group when an OS::Heat::ScalingPolicy signals it."""

import functools
from typing import NamedTuple, Optional

from heat.common import exception
from heat.engine import resource, scheduler, stack, template
from heat.scaling import scalingutil

from ..internals import (
    base,
    cooldown,
    lease,
    nested_stack,
    recent,
    records,
    writes,
)
from ..planning import change, model, report
from ..planning.spec import request, text
from ..reading import properties
from . import checks, executor

_SIGNAL = 'SIGNAL'
# An alarm repeats every minute or so for as long as it holds.
_SECONDS_BETWEEN_REPEATS = 3600
_MOST_REPAIRS, _REPAIR_WINDOW_SECONDS = 3, 3600


class Adjustment(NamedTuple):
    amount: float
    kind: str
    min_step: Optional[int] = None
    cooldown: Optional[float] = None

    @property
    def is_exact(self) -> bool:
        return self.kind in (scalingutil.EXACT_CAPACITY,
                             scalingutil.CFN_EXACT_CAPACITY)

    @property
    def only_repairs(self) -> bool:
        return not self.amount and not self.is_exact


class _Ignored(Exception):
    """There is nothing that a signal can do, for the given reason."""


def adjust(group: base.GroupBase, adjustment: Adjustment) -> None:
    """Act on a signal, and leave an event that says how it went.

    The group's status stays as it is, whatever happens.
    """
    try:
        outcome = _adjust_under_lease(group, adjustment)
    except _Ignored as reason:
        _announce_once(group, group.COMPLETE, f'Signal ignored: {reason}')
        raise resource.NoActionRequired(group.name, str(reason)) from None
    except model.PlanError as error:
        _announce_once(group, group.FAILED, f'Scaling failed: {error}')
        raise
    except (Exception, scheduler.Timeout) as error:
        group.announce(_SIGNAL, group.FAILED, f'Scaling failed: {error}')
        raise
    _announced(group).clear()
    group.announce(_SIGNAL, group.COMPLETE, outcome)


def wait_for_scaling(group: base.GroupBase) -> nested_stack.Task:
    while group.resource_id and (
            yield from lease.is_held(group.context, group.resource_id)):
        yield


def _announced(group: base.GroupBase) -> recent.Recent:
    return recent.Recent(group, 'announced', _SECONDS_BETWEEN_REPEATS)


def _announce_once(group: base.GroupBase, status: str, message: str) -> None:
    announced, digest = _announced(group), message[:100]
    if not announced.count(digest):
        announced.add([digest])
        group.announce(_SIGNAL, status, message)


def _adjust_under_lease(signalled: base.GroupBase, adjustment: Adjustment,
                        ) -> str:
    context, nested_id = signalled.context, signalled.resource_id
    if nested_id is None:
        raise _Ignored('the group has not been created')
    scheduler.TaskRunner(_ignore_if_scaling, signalled)()

    with lease.taken(context, nested_id) as ours:
        if ours is None:
            raise _Ignored('another scaling is under way')
        # Loaded under the lease, so an update either shows here or waits.
        parent = stack.Stack.load(context, signalled.stack.id)
        group = _as_last_applied(parent, signalled)
        scaling = _Scaling(group, adjustment, nested_stack.NestedStack(
            group, functools.partial(_must_give_way, group, ours)))
        try:
            with group.frozen_properties():
                scheduler.TaskRunner(scaling.run)(
                    timeout=parent.timeout_secs())
        finally:
            writes.forget_cached_attributes(parent.id, group.name)
            signalled.attributes.reset_resolved_values()
        return scaling.outcome


def _ignore_if_scaling(group: base.GroupBase) -> nested_stack.Task:
    if (yield from lease.is_held(group.context, group.resource_id)):
        raise _Ignored('another scaling is under way')


def _must_give_way(group: base.GroupBase, ours: lease.Lease) -> bool:
    """Yield to an update or a delete. A check or a suspend waits."""
    record = records.refreshed(group)
    return ours.is_lost() or record.action == group.DELETE or (
        (record.action, record.status) == (group.UPDATE, group.IN_PROGRESS))


def _as_last_applied(parent: stack.Stack, signalled: base.GroupBase,
                     ) -> base.GroupBase:
    """Return the group with the template and files of its last good update.

    Those of its stack may belong to an update that has failed.
    """
    record = records.refreshed(signalled)
    if parent.IN_PROGRESS in (record.status, parent.status,
                              records.root_stack(signalled).status):
        raise _Ignored('a stack operation is under way')
    if record.replaced_by or record.action in signalled.no_signal_actions:
        raise _Ignored('the group is suspended, replaced or deleted')
    try:
        applied = template.Template.load(parent.context,
                                         base.last_applied(record))
    except exception.NotFound:
        raise model.PlanError(
            "The group's last update failed, or it was adopted, and Heat has "
            'no template that worked. Update the stack first.') from None
    parent.defn = parent.defn.clone_with_new_template(applied,
                                                      parent.identifier())
    group: base.GroupBase = parent[signalled.name]
    if type(group) is not type(signalled):
        raise _Ignored('the group is changing its type')
    return group


class _Scaling:
    """One signal's work, once it holds the lease."""

    outcome: str

    def __init__(self, group: base.GroupBase, adjustment: Adjustment,
                 nested: nested_stack.NestedStack) -> None:
        self._group = group
        self._adjustment = adjustment
        self._nested_stack = nested
        self._repairs = recent.Recent(group, 'repairs', _REPAIR_WINDOW_SECONDS)

    def run(self) -> nested_stack.Task:
        group, adjustment = self._group, self._adjustment
        given = properties.at_run_time(
            group, written=group.t.properties(group.properties_schema).data)
        if given.values['max_size'] is None and not adjustment.only_repairs:
            raise model.PlanError(
                'A scaling policy needs this group to have a max_size.')
        timer = cooldown.Cooldown(group, adjustment.cooldown)
        if not adjustment.only_repairs and not timer.is_over():
            raise _Ignored('the cooldown has not ended')

        work = executor.Executor(group, given, self._nested_stack, _SIGNAL)
        current = yield from work.read_when_idle()
        checker = checks.Checks(group, given, current)
        if any(m.needs_repair for m in current.layout.members.values()):
            # One that has only failed a check may count after all.
            current = checker.with_health(current)
        spared = self._spared(current.layout)
        capacity, size = self._capacities(current.layout, checker.asked,
                                          spared)
        resizes = size not in (None, capacity)
        decide: checks.Decide = functools.partial(change.keep, spared=spared)
        if size is not None and resizes:
            decide = functools.partial(change.resize, size=size, spared=spared)
        checked = checker.run(current, decide)
        repairs = checked.plan.repairs()
        if not (resizes or repairs):
            yield from work.record(checked)
            raise _Ignored(_why_nothing_is_done(checked, size))

        self._repairs.add(map(str, repairs))
        try:
            yield from work.run(checked, checker, decide)
        except exception.ResourceFailure:
            if not self._nested_stack.is_overtaken():
                yield from _drop_unbuilt(work, checker)
            raise
        if resizes:
            timer.begin(f'{adjustment.kind} : {adjustment.amount}')
            self.outcome = f'Scaled from {capacity} to {size} members'
        else:
            self.outcome = f'Repaired {text.members(repairs)}'

    def _spared(self, layout: model.Layout) -> frozenset[int]:
        """Return the members whose repair would only fail again."""
        update_failed = not base.is_settled(self._group.data())
        return frozenset(
            name for name, member in layout.members.items()
            if self._repairs.count(str(name)) >= _MOST_REPAIRS
            or (update_failed and member.health is model.Health.FAILED))

    def _capacities(self, layout: model.Layout, asked: request.Request,
                    spared: frozenset[int]) -> tuple[int, Optional[int]]:
        """Return the capacity before and, if it is adjusted, after."""
        members, adjustment = layout.members.values(), self._adjustment
        # Like Heat's own groups, leave out those that Heat has as failed.
        capacity = sum(m.name in spared or not m.needs_repair for m in members)
        if adjustment.only_repairs:
            return capacity, None
        size = int(scalingutil.calculate_new_capacity(
            capacity, adjustment.amount, adjustment.kind, adjustment.min_step,
            asked.min_size, asked.max_size))
        if adjustment.amount > 0 and not adjustment.is_exact:
            # Unlike them, never drop a repairable member on a signal to grow.
            size = max(size, sum(m.health is not model.Health.UNBUILT
                                 for m in members))
        return capacity, asked.clamp(size)


def _why_nothing_is_done(checked: checks.Checked, size: Optional[int]) -> str:
    if withheld := report.withheld_repairs(checked.plan):
        return withheld
    if size is not None:
        return f'the size stays at {size}, within min_size and max_size'
    if checked.plan.asked.auto_repair:
        return 'no member needs a repair'
    return 'no member has failed, and auto_repair is off'


def _drop_unbuilt(work: executor.Executor, checker: checks.Checks,
                  ) -> nested_stack.Task:
    """Spare later updates the members that may never be built."""
    current = yield from work.read_when_idle()
    if any(member.health is model.Health.UNBUILT
           for member in current.layout.members.values()):
        yield from work.run(checker.run(current, change.drop_unbuilt), checker,
                            change.drop_unbuilt)
