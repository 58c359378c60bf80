"""Drive a group's nested stack: wait for it, update it, or cancel it.

The methods that wait are tasks for Heat's scheduler: generators that yield
whenever they have nothing to do for a second.
"""

import collections
from collections.abc import Callable, Collection, Iterable, Iterator
import re
from typing import NamedTuple, Optional

from heat.common import exception, service_utils, timeutils
from heat.engine import template

from ..planning import standing
from . import (
    base,
    lease,
    nested_template,
    policy,
    polling,
    records,
    throttle,
    traversal,
    writes,
)

Task = Iterator[None]

_CANCEL_IS_LOST_SECONDS = 10
_CANCELLED = re.compile(standing.CANCELLED.replace('UPDATE', '[A-Z]+'))


class Work(NamedTuple):
    """What one traversal does. It deletes whatever its template lacks."""

    # The members that are created or updated.
    visited: Collection[str] = frozenset()
    # The members that already are as the template has them.
    carried: Collection[str] = frozenset()
    builds_stacks: bool = False
    may_hurry: bool = True
    timeout_mins: Optional[int] = None


class NestedStack:
    """The nested stack, as one operation on the group sees it.

    is_overtaken says whether that operation has been cancelled, or has been
    superseded by another.
    """

    def __init__(self, group: base.GroupBase,
                 is_overtaken: Callable[[], bool]) -> None:
        self._group = group
        self._context = group.context
        self.is_overtaken = is_overtaken
        self._last_cancel: Optional[timeutils.Duration] = None
        self._dead_engines: set[str] = set()
        self._follows_a_cancel = False

    def stop_if_overtaken(self) -> None:
        # Heat cancels only the nested update in flight, not those to come.
        if self.is_overtaken():
            raise exception.Error(
                'Stopped, because the stack operation was cancelled, failed '
                'or was overtaken by another.')

    def take_over_from_scaling(self) -> Task:
        """Cut short a scaling that is under way, and wait for its end."""
        while self._group.resource_id and (yield from lease.is_held(
                self._context, self._group.resource_id)):
            self._cancel()

    def wait_until_idle(self) -> Task:
        """Stop any earlier update, and wait until no member is changing.

        A plan made sooner could replace a member that is about to succeed.
        """
        group = self._group
        while (nested := self._record()) and nested.status != group.COMPLETE:
            self._follows_a_cancel |= (nested.status == group.IN_PROGRESS
                                       or _was_cancelled(nested))
            if nested.status == group.IN_PROGRESS and nested.action in (
                    group.CREATE, group.UPDATE):
                self._cancel()
            elif not self._is_busy():
                # A member between two of Heat's attempts to create it holds
                # no lock. Purging its record ends the attempts.
                writes.purge_deleted(self._context, nested.id)
                if not self._is_busy():
                    return
            yield
            self.stop_if_overtaken()

    def was_hit_by_a_late_cancel(self) -> bool:
        """Return whether a step has failed for its predecessor's cancel.

        Heat cancels the stacks inside the members in a thread of its own,
        which can still be at it when the next operation has begun.
        """
        nested = self._record()
        return bool(self._follows_a_cancel and nested
                    and _was_cancelled(nested) and not self.is_overtaken())

    def apply(self, members: template.Template, work: Work) -> Task:
        """Give the nested stack a template, working only on some members."""
        group = self._group
        action = group.UPDATE
        if group.resource_id is None:
            # Heat's own create would start the members itself.
            group.create_with_template(nested_template.build({}), {})
            yield from self._wait_for(group.CREATE)
            action = group.CREATE
        policy.enforce(self._context, {
            members.t['resources'][name]['type'] for name in work.visited})
        with throttle.counting_threads_of(group.stack.root_stack_id()):
            yield from self._traverse(action, members, work)

    def can_delete(self) -> bool:
        """Return whether nothing under way has to be stopped first."""
        group, nested = self._group, self._record()
        return bool(nested and group.stack.convergence
                    and not group.abandon_in_progress
                    and nested.status == group.COMPLETE
                    and nested.action != group.DELETE
                    and not lease.is_taken(nested.id)
                    and not records.locking_engines(nested.id))

    def delete(self) -> Task:
        with throttle.counting_threads_of(self._group.stack.root_stack_id()):
            yield from self._traverse(self._group.DELETE, None, Work())

    def _traverse(self, action: str, members: Optional[template.Template],
                  work: Work) -> Task:
        context, group = self._context, self._group
        kept = members.t['resources'] if members is not None else {}
        begun = None
        while begun is None:
            # It is None if this races the end of the previous traversal.
            self.stop_if_overtaken()
            nested = self._startable(action)
            rows = records.progress(nested.id)
            latest = records.templates([nested.raw_template_id])
            begun = traversal.begin(
                context, nested.id, nested.current_traversal, action, members,
                traversal.Scope(work.visited, [
                    row.id for row in rows
                    if row.name in work.visited or row.name not in kept]),
                work.timeout_mins, group.converge)

        old_templates = {nested.raw_template_id, nested.prev_raw_template_id,
                         *(row.template_id for row in rows)}
        for last in latest.values():
            old_templates |= nested_template.kept_for_rollback(last.body)
        if members is not None:
            old_templates -= nested_template.kept_for_rollback(members.t)
        try:
            writes.carry_over(begun.template_id, [
                row for row in rows if row.name in work.carried])
            yield from self._start_members(begun, work)
        except Exception as error:
            begun.fail(f'Could not start the members: {error}')
            raise
        try:
            yield from self._wait_for(action)
            writes.purge_deleted(context, nested.id)
        finally:
            writes.delete_unused_templates(context, nested.id, old_templates)
            group.forget_members()

    def _startable(self, action: str) -> records.Stack:
        nested, group = self._record(), self._group
        if nested is None or (action != group.DELETE and nested.action in (
                group.SUSPEND, group.DELETE)):
            raise exception.NotSupported(
                feature='Updating members that are suspended or deleted')
        return nested

    def _start_members(self, begun: traversal.Traversal, work: Work) -> Task:
        """Start the first node of each member, as fast as is safe."""
        nested_id = self._group.resource_id
        names = {row.id: row.name for row in records.progress(nested_id)}
        nodes = collections.defaultdict(list)
        for node in begun.first_nodes():
            nodes[names.get(node.rsrc_id, '')].append(node)
        if not nodes:
            begun.complete()
        are_stacks = work.builds_stacks or (
            len(nodes) > 1 and bool(records.inner_stacks(nested_id)))

        with throttle.Throttle(
                sorted(nodes, key=lambda name: (len(name), name)),
                work.may_hurry, are_stacks) as starts:
            poll = polling.Poll()
            while True:
                with polling.outlasting_database_errors():
                    for name in starts.admit():
                        for node in nodes[name]:
                            begun.start(node)
                if not starts.needs_news:
                    return
                yield from poll.pause()
                with polling.outlasting_database_errors():
                    if not self._is_running(begun):
                        return
                    rows = records.progress(nested_id, starts.in_flight)
                    starts.see_locked([r.name for r in rows if r.is_locked])
                    if finished := starts.in_flight - _unfinished(begun, rows):
                        starts.finish(finished)
                        poll = polling.Poll()

    def _is_running(self, begun: traversal.Traversal) -> bool:
        if self._is_wanted_by_a_newer_operation():
            self._cancel()
            # Heat cancels in a thread of its own, so start no more meanwhile.
            return False
        nested = self._record()
        return (nested is not None and nested.current_traversal == begun.id
                and nested.status == standing.IN_PROGRESS)

    def _wait_for(self, action: str) -> Task:
        poll = polling.Poll()
        while True:
            with polling.outlasting_database_errors():
                if self._has_completed(action):
                    return
                if self._is_wanted_by_a_newer_operation():
                    self._cancel()
            yield from poll.pause()

    def _has_completed(self, action: str) -> bool:
        """Return whether an action is over; raise if it has failed."""
        nested = self._record()
        if nested is None and action == standing.DELETE:
            return True
        if nested is None or nested.action not in (standing.INIT, action):
            raise exception.Error(
                'Stopped, because another action has taken over the members.')
        if nested.status == standing.FAILED:
            raise exception.ResourceFailure(nested.status_reason, self._group,
                                            action=action)
        return (nested.action, nested.status) == (action, standing.COMPLETE)

    def _cancel(self) -> None:
        """Stop the nested stack's update, if one is under way.

        Two cancels that race in Heat can leave a member's next update waiting
        for ever, so one is repeated only when it must have been lost.
        """
        nested = self._record()
        if (nested is not None and nested.status == self._group.IN_PROGRESS
                and (self._last_cancel is None
                     or self._last_cancel.expired())):
            self._last_cancel = timeutils.Duration(_CANCEL_IS_LOST_SECONDS)
            self._group.handle_update_cancel(None)

    def _is_busy(self) -> bool:
        """Return whether a live engine is working at any depth of a member."""
        for engine in records.locking_engines(self._group.resource_id):
            # An engine may die at any time, but none returns under its ID.
            if (engine not in self._dead_engines
                    and service_utils.engine_alive(self._context, engine)):
                return True
            self._dead_engines.add(engine)
        return False

    def _is_wanted_by_a_newer_operation(self) -> bool:
        # Not by traversal: a cancel changes that too, before the status.
        group = self._group
        parent = records.stack(group.stack.id)
        return (parent is not None
                and parent.status == group.status == group.IN_PROGRESS
                and parent.raw_template_id != group.stack.t.id)

    def _record(self) -> Optional[records.Stack]:
        return records.stack(self._group.resource_id)


def _was_cancelled(nested: records.Stack) -> bool:
    return bool(_CANCELLED.search(nested.status_reason or ''))


def _unfinished(begun: traversal.Traversal, rows: Iterable[records.Progress],
                ) -> set[str]:
    return {row.name for row in rows
            if row.is_locked or row.action == standing.INIT
            or row.template_id != begun.template_id}
