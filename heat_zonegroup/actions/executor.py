"""Carry out a plan, one update of the nested stack after another."""

from collections.abc import Generator
from typing import Optional

from heat.common import exception, timeutils
from oslo_log import log as logging

from ..internals import (
    hooks,
    nested_stack,
    nested_template,
    type_change,
    writes,
)
from ..planning import model, report, stages, state
from ..planning.spec import request
from ..reading import live, properties, surroundings
from . import checks

LOG = logging.getLogger(__name__)


class Executor:
    """A create, an update or a scaling of a group, in scheduler tasks.

    action is the word under which its events appear.
    """

    def __init__(self, group: hooks.GroupBase, given: properties.Given,
                 nested: nested_stack.NestedStack, action: str) -> None:
        self._group = group
        self._given = given
        self._nested_stack = nested
        self._action = action

    def read_when_idle(self) -> Generator[None, None, live.LiveGroup]:
        yield from self._nested_stack.wait_until_idle()
        return live.of(self._group, self._given.zone_property)

    def run(self, current: live.LiveGroup, checker: checks.Checks,
            decide: checks.Decide, undo: Optional[state.Undo] = None,
            ) -> nested_stack.Task:
        """Apply what decide() returns, again after each zone failover."""
        checked = checker.run(current, decide)
        plan = checked.plan
        if any(m.name not in plan.waiting for m in plan.changing()):
            for strict in False, True:
                checks.validate_samples(self._group, plan, strict)
        for notice in report.notices(plan):
            self._announce(notice)

        while True:
            try:
                yield from self._apply(checked, current, undo)
                return
            except exception.ResourceFailure as failure:
                if not plan.asked.failover:
                    raise
                self._nested_stack.stop_if_overtaken()
                current = yield from self.read_when_idle()
                retry = self._fail_over(checked.plan.asked, current, checker,
                                        decide)
                if retry is None:
                    raise failure
                checked = retry

    def _fail_over(self, asked: request.Request, current: live.LiveGroup,
                   checker: checks.Checks, decide: checks.Decide,
                   ) -> Optional[checks.Checked]:
        """Return a plan without the zones that failed, if that can help."""
        members = current.layout.members
        failed = [members[n] for n in current.failures if n in members]
        zones = frozenset(m.zone for m in failed if m.zone)
        if zones <= asked.zones.failed or not all(
                m.health is model.Health.UNBUILT for m in failed):
            return None
        try:
            retry = checker.run(current, decide, asked.after_failure_in(zones))
        except model.PlanError as error:
            self._announce(f'Zone failover gives up: {error}')
            return None
        planned = retry.plan.target.members
        if any(m.zone == planned[m.name].zone for m in failed
               if m.name in planned):
            return None
        self._announce(report.failover(failed))
        return retry

    def _apply(self, checked: checks.Checked, current: live.LiveGroup,
               undo: Optional[state.Undo]) -> nested_stack.Task:
        group = self._group
        plan, policy, steps = checked
        timeout_mins = group.batch_timeout_mins(len(steps), policy.pause_time)
        for number, (step, stage) in enumerate(
                zip(steps, stages.of(plan, steps)), 1):
            if number > 1:
                yield from self._pause(policy.pause_time)
            for message in report.step(plan, step, number, len(steps)):
                self._announce(message)
            for name, record_id, definition in current.replacements:
                if name in stage.visited and (
                        definition != stage.definitions[name]):
                    writes.discard_replacement(group.context, record_id)
            yield from self._send(stage, undo, timeout_mins)

    def _send(self, stage: stages.Stage, undo: Optional[state.Undo],
              timeout_mins: int) -> nested_stack.Task:
        group, definitions = self._group, stage.definitions
        around = surroundings.of(stage.surroundings)
        type_change.write_skiplist(group, stage.layout)
        members = around.around(
            group.with_outputs(nested_template.build(
                definitions, state.State(stage.layout, stage.origins, undo))),
            {definitions[name]['type']: surroundings.of(own)
             for name, own in stage.left_behind.items()})
        # Servers of one anti-affinity group collide if scheduled together.
        has_hints = any(around.mentions('scheduler_hints', definitions[name])
                        for name in stage.visited)
        yield from self._nested_stack.apply(members, nested_stack.Step(
            frozenset(map(str, stage.visited)),
            frozenset(map(str, stage.carried)),
            may_hurry=not has_hints, timeout_mins=timeout_mins,
            builds_stacks=around.holds_stacks(self._given.member_type)))

    def _pause(self, seconds: float) -> nested_stack.Task:
        duration = timeutils.Duration(seconds)
        self._nested_stack.stop_if_overtaken()
        while seconds and not duration.expired():
            yield
            self._nested_stack.stop_if_overtaken()

    def _announce(self, message: str) -> None:
        LOG.info('%s: %r', self._group, message)
        self._group.announce(self._action, self._group.IN_PROGRESS, message)
