"""Carry out a change, one update of the nested stack after another."""

from collections.abc import Callable, Generator, Iterator
from typing import Optional

from heat.common import exception, service_utils, timeutils
from heat.objects import resource as db
from oslo_log import log as logging

from ..internals import hooks, lookup, nested_template, records, type_change
from ..planning import change, model, report, state
from ..planning.spec import request
from ..reading import live
from . import checks

LOG = logging.getLogger(__name__)

SIGNAL = 'SIGNAL'

Task = Iterator[None]


def read_when_idle(group: hooks.Group, zone_property: str,
                   is_overtaken: Callable[[], bool],
                   ) -> Generator[None, None, live.Group]:
    """A task that returns the live group once no member is changing.

    A plan made earlier could replace a member that is about to succeed.
    """
    dead: set[str] = set()

    def busy() -> bool:
        # An engine may die at any time, but none comes back under its ID.
        for engine in records.locking_engines(group.context,
                                              group.resource_id):
            if engine not in dead and service_utils.engine_alive(group.context,
                                                                 engine):
                return True
            dead.add(engine)
        return False

    nested = group.resource_id and lookup.stack_record(group.context,
                                                       group.resource_id)
    while nested and nested.status != group.COMPLETE:
        if nested.status == group.IN_PROGRESS and nested.action in (
                group.CREATE, group.UPDATE):
            group.cancel_members()
        elif not busy():
            # A member between two of Heat's attempts to create it holds
            # no lock. Purging its record ends the attempts.
            db.Resource.purge_deleted(group.context, nested.id)
            if not busy():
                break
        yield
        _stop_if(is_overtaken)
        nested = lookup.stack_record(group.context, nested.id)
    return group.read_live(zone_property)


def _stop_if(is_overtaken: Callable[[], bool]) -> None:
    # Heat cancels only the nested update in flight, not those to come.
    if is_overtaken():
        raise exception.Error(
            'Stopped, because the stack operation was cancelled, failed '
            'or was overtaken by another.')


class Operation:
    """A create, an update or a scaling of a group, as a scheduler task."""

    def __init__(self, group: hooks.Group, wanted: checks.Proposal,
                 action: str, is_overtaken: Callable[[], bool]) -> None:
        self._group = group
        self._wanted = wanted
        self._action = action
        self._is_overtaken = is_overtaken

    def read_when_idle(self) -> Generator[None, None, live.Group]:
        return read_when_idle(self._group,
                              self._wanted.asked.recipe.zone_property,
                              self._is_overtaken)

    def run(self, current: live.Group, decide: checks.Decide,
            undo: Optional[state.Undo]) -> Task:
        """Apply what decide() returns, again after each zone failover."""
        asked = self._wanted.asked
        plan = self._wanted.decide_with_nova(current, asked, decide)
        self._wanted.check_values(plan)
        if plan.redefined or any(True for _ in plan.arrivals()):
            self._group.validate_members(plan)
        self._wanted.check_volumes(plan, current)
        for notice in report.notices(plan):
            self._announce(notice)

        while True:
            try:
                yield from self._apply(plan, current, undo)
                return
            except exception.ResourceFailure as failure:
                if not asked.failover:
                    raise
                _stop_if(self._is_overtaken)
                current = yield from self.read_when_idle()
                plan = self._fail_over(plan.asked, current, decide, failure)

    def _fail_over(self, asked: request.Request, current: live.Group,
                   decide: checks.Decide, failure: exception.ResourceFailure,
                   ) -> change.Change:
        """Return a plan without the failed zones, or raise the failure."""
        members = current.layout.members
        failed = [members[n] for n in current.failures if n in members]
        zones = frozenset(m.zone for m in failed if m.zone)
        if zones <= asked.zones.failed or not all(
                m.health is model.Health.UNBUILT for m in failed):
            raise failure
        try:
            plan = self._wanted.decide(current, asked.after_failure_in(zones),
                                       decide)
        except model.PlanError as error:
            self._announce(f'Zone failover gives up: {error}')
            raise failure from None
        if any(m.zone == plan.target.members[m.name].zone for m in failed
               if m.name in plan.target.members):
            raise failure
        self._announce(report.failover(failed))
        return plan

    def _apply(self, plan: change.Change, current: live.Group,
               undo: Optional[state.Undo]) -> Task:
        group = self._group
        policy = None if self._action == SIGNAL else checks.batch_policy(
            group.update_policy, plan, self._action == group.CREATE)
        steps = plan.steps(policy)
        pause = policy.pause_time if policy else 0
        timeout_mins = group.stack.timeout_mins
        if policy:
            timeout_mins = group.batch_timeout_mins(len(steps), pause)

        stages = plan.stages(steps)
        for number, (step, stage) in enumerate(zip(steps, stages), 1):
            if number > 1:
                yield from self._pause(pause)
            for message in report.step(plan, step, number, len(steps)):
                self._announce(message)
            if number == 1:
                _discard_unwanted_replacements(group, current,
                                               stage.definitions)
            type_change.write_skiplist(group, stage.layout)
            template = nested_template.build(
                stage.definitions,
                state.State(stage.layout, stage.origins, undo))
            yield from group.apply_template(template, timeout_mins,
                                            is_final=number == len(steps))

    def _pause(self, seconds: float) -> Task:
        duration = timeutils.Duration(seconds)
        _stop_if(self._is_overtaken)
        while seconds and not duration.expired():
            yield
            _stop_if(self._is_overtaken)

    def _announce(self, message: str) -> None:
        LOG.info('%s: %r', self._group, message)
        self._group.announce(self._action, self._group.IN_PROGRESS, message)


def _discard_unwanted_replacements(group: hooks.Group,
                                   current: live.Group,
                                   definitions: change.Definitions) -> None:
    """Make Heat go on from a member's old resource, not its replacement.

    Heat prefers the newer of the two unless it has failed, and would delete
    the old one even when that is exactly what the template asks for.
    """
    for name, record_id, definition in current.replacements:
        if definition != definitions.get(name):
            db.Resource.update_by_id(group.context, record_id, {
                'status': group.FAILED,
                'status_reason': 'The replacement is no longer wanted'})
