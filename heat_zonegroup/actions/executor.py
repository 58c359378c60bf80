"""Carry out a plan, one update of the nested stack after another.

Between steps the group is read again. If a zone has failed, a member's health
is not what the plan assumed, or an earlier operation's cancel has struck late,
the rest is planned anew.
"""

from collections.abc import Container, Generator, Mapping
from typing import Optional

from heat.common import exception, timeutils
from oslo_log import log as logging

from ..internals import (
    base,
    nested_stack,
    nested_template,
    type_change,
    writes,
)
from ..planning import change, model, report, rollout, stages, state
from ..planning.spec import request
from ..reading import health, live, nova, properties, surroundings
from . import checks

LOG = logging.getLogger(__name__)

_Health = model.Health


class Executor:
    """A create, an update or a scaling of a group, in scheduler tasks.

    action is the word under which its events appear.
    """

    def __init__(self, group: base.GroupBase, given: properties.Given,
                 nested: nested_stack.NestedStack, action: str) -> None:
        self._group = group
        self._given = given
        self._nested_stack = nested
        self._action = action
        # What a rollback of the stack would restore.
        self.undo: Optional[state.Undo] = None
        # The members that this operation has built, changed or repaired.
        self._done: dict[int, model.Member] = {}

    def read_when_idle(self) -> Generator[None, None, live.LiveGroup]:
        yield from self._nested_stack.wait_until_idle()
        return live.of(self._group, self._given.zone_property)

    def run(self, checked: checks.Checked, checker: checks.Checks,
            decide: checks.Decide) -> nested_stack.Task:
        """Apply a plan that decide() made, and have it make any later one."""
        checker.validate_members(checked.plan)
        self._announce(*report.notices(checked.plan))
        if self.undo and self.undo.templates:
            self.undo = self.undo._replace(templates=writes.lasting_templates(
                self._group.context, self._group.resource_id,
                self.undo.templates))

        remaining: Optional[checks.Checked] = checked
        may_retry = True
        while remaining is not None:
            asked = remaining.plan.asked
            try:
                changed = yield from self._apply(remaining, checker)
                remaining = changed and checker.run(changed, decide, asked)
            except exception.ResourceFailure:
                if may_retry and self._nested_stack.was_hit_by_a_late_cancel():
                    may_retry = False
                    self._announce('Going on after the late effect of an '
                                   'earlier cancel')
                    remaining = checker.run(
                        (yield from self.read_when_idle()), decide, asked)
                    continue
                if not asked.failover:
                    raise
                self._nested_stack.stop_if_overtaken()
                current = yield from self.read_when_idle()
                remaining = self._fail_over(asked, current, checker, decide)
                if remaining is None:
                    raise
        yield from self._look_at_the_result(checker)

    def record(self, checked: checks.Checked) -> nested_stack.Task:
        """Store what was seen of the members, if it is new. Touch none."""
        plan, current = checked.plan, checked.current
        stage = next(stages.of(plan, [rollout.Step()]))
        if state.last_seen(stage.layout) != current.last_seen or any(
                member.zone != current.layout.members[name].zone
                for name, member in stage.layout.members.items()):
            yield from self._send(stage, self._group.stack.timeout_mins)

    def _fail_over(self, asked: request.Request, current: live.LiveGroup,
                   checker: checks.Checks, decide: checks.Decide,
                   ) -> Optional[checks.Checked]:
        """Return a plan without the zones that failed, if that can help."""
        members = current.layout.members
        failed = [members[n] for n in current.failures if n in members]
        zones = frozenset(m.zone for m in failed if m.zone)
        if zones <= asked.zones.failed or not all(
                m.health is _Health.UNBUILT for m in failed):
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

    def _apply(self, checked: checks.Checked, checker: checks.Checks,
               ) -> Generator[None, None, Optional[live.LiveGroup]]:
        """Take the steps, or stop and return the group if it has changed."""
        group = self._group
        plan, policy, steps, current = checked
        timeout_mins = group.batch_timeout_mins(len(steps), policy.pause_time)
        expected = {name: member.health
                    for name, member in plan.current.members.items()}
        writes.clear_failed_checks(current.excused)

        for number, (step, stage) in enumerate(
                zip(steps, stages.of(plan, steps)), 1):
            if number > 1:
                yield from self._pause(policy.pause_time)
                if _takes_anyone_down(step, expected):
                    now = checker.with_health(
                        live.of(group, self._given.zone_property))
                    if self._has_changed(now, expected):
                        return now
            self._announce(*report.step(plan, step, number, len(steps)))
            yield from self._prepare(step, stage, current)
            yield from self._send(stage, timeout_mins)
            self._done.update((m.name, m) for m in step.members)
            expected.update((m.name, _Health.HEALTHY) for m in step.members)
        return None

    def _has_changed(self, now: live.LiveGroup,
                     expected: Mapping[int, model.Health]) -> bool:
        """Return whether any member's health is other than expected.

        Planning again for one that this operation has just brought up could
        go on for ever, and the next member might fare no better.
        """
        changed = [m for name, m in now.layout.members.items()
                   if m.health is not expected.get(name)]
        for member in changed:
            if member.name in self._done and not member.healthy and (
                    member.temporary or member.health is not _Health.STOPPED):
                raise exception.Error(
                    f'Stopped, because member {member.name} went out of '
                    f'service again ({member.health.value}).')
        return bool(changed)

    def _prepare(self, step: rollout.Step, stage: stages.Stage,
                 current: live.LiveGroup) -> nested_stack.Task:
        """Set the records of a step's members so that Heat does as planned."""
        context = self._group.context
        for name, record_id, definition in current.replacements:
            if name in stage.visited and definition != stage.definitions[name]:
                writes.discard_replacement(context, record_id)
        dead = [server for member in step.members
                for server in current.dead_servers.get(member.name, ())]
        # Heat does not take the port or the volume off a server in ERROR.
        yield from nova.Nova(self._group).delete(
            [server.id for server in dead if server.is_in_the_way])
        # Only now, or one that Nova refuses to delete would stay condemned.
        for server in dead:
            writes.mark_for_replacement(context, server.record_id)

    def _send(self, stage: stages.Stage, timeout_mins: Optional[int],
              ) -> nested_stack.Task:
        group, definitions = self._group, stage.definitions
        around = surroundings.of(stage.surroundings)
        type_change.write_skiplist(group, stage.layout)
        stored = state.State(stage.layout, stage.origins, self.undo,
                             stage.unfinished)
        members = around.around(
            group.with_outputs(nested_template.build(definitions, stored,
                                                     stage.expendable)),
            {definitions[name]['type']: surroundings.of(own)
             for name, own in stage.left_behind.items()})
        # Servers of one anti-affinity group collide if scheduled together.
        has_hints = any(around.mentions('scheduler_hints', definitions[name])
                        for name in stage.visited)
        yield from self._nested_stack.apply(members, nested_stack.Work(
            frozenset(map(str, stage.visited)),
            frozenset(map(str, stage.carried)),
            may_hurry=not has_hints, timeout_mins=timeout_mins,
            builds_stacks=around.holds_stacks(self._given.member_type)))

    def _look_at_the_result(self, checker: checks.Checks) -> nested_stack.Task:
        """Ask Nova about the members whose outcome the plan could not know."""
        asked, done = checker.asked, self._done.values()
        is_stack = surroundings.of(asked.surroundings).holds_stacks(
            self._given.member_type)
        if any(m.health is _Health.STOPPED or m.defined_as for m in done) or (
                done and asked.zones.listed and is_stack
                and health.stand_elsewhere(self._group, done, asked)):
            checked = checker.run(checker.with_health(
                live.of(self._group, self._given.zone_property)), change.keep)
            self._announce(*report.misplaced(checked.plan))
            yield from self.record(checked)

    def _pause(self, seconds: float) -> nested_stack.Task:
        duration = timeutils.Duration(seconds)
        self._nested_stack.stop_if_overtaken()
        while seconds and not duration.expired():
            yield
            self._nested_stack.stop_if_overtaken()

    def _announce(self, *messages: str) -> None:
        for message in messages:
            LOG.info('%s: %r', self._group, message)
            self._group.announce(self._action, self._group.IN_PROGRESS,
                                 message)


def _takes_anyone_down(step: rollout.Step, existing: Container[int]) -> bool:
    return any(name in existing for name in (*step.visited, *step.removed))
