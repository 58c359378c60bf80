"""Drive a group's nested stack: wait for it, update it, or cancel it.

The methods that wait are tasks for Heat's scheduler: generators that yield
whenever they have nothing to do for a second.
"""

from collections.abc import Callable, Iterator
from typing import Optional

from heat.common import exception, service_utils, timeutils
from heat.engine import template

from .. import config
from . import hooks, lease, records, traversal, writes

Task = Iterator[None]

_CANCEL_IS_LOST_SECONDS = 10


class NestedStack:
    """The nested stack, as one operation on the group sees it.

    is_overtaken says whether that operation has been cancelled, or has been
    superseded by another.
    """

    def __init__(self, group: hooks.GroupBase,
                 is_overtaken: Callable[[], bool]) -> None:
        self._group = group
        self._context = group.context
        self.is_overtaken = is_overtaken
        self._last_cancel: Optional[timeutils.Duration] = None
        self._dead_engines: set[str] = set()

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
            if nested.status == group.IN_PROGRESS and nested.action in (
                    group.CREATE, group.UPDATE):
                self._cancel()
            elif not self._is_busy():
                writes.end_create_attempts(self._context, nested.id)
                if not self._is_busy():
                    return
            yield
            self.stop_if_overtaken()

    def apply(self, members: template.Template, timeout_mins: Optional[int],
              ) -> Task:
        """Make the nested stack match a template."""
        group = self._group
        members = group.with_outputs(members)
        if group.resource_id is None:
            group.create_with_template(members, {}, timeout_mins)
            yield from self._wait_for(group.CREATE)
        else:
            yield from self._send_update(members, timeout_mins)
            yield from self._wait_for(group.UPDATE)
        group.forget_members()

    def _send_update(self, members: template.Template,
                     timeout_mins: Optional[int]) -> Task:
        group = self._group
        if config.fast_updates():
            group._rpc_client = traversal.EngineClient(
                group.stack.thread_group_mgr)
        # Heat silently drops an update that races the end of the last.
        before = self._record()
        group.update_with_template(members, {}, timeout_mins)
        while before and (now := self._record()) and (
                now.raw_template_id == before.raw_template_id):
            yield
            group.update_with_template(members, {}, timeout_mins)

    def _wait_for(self, action: str) -> Task:
        while not self._group.nested_stack_has_completed(action):
            # Heat would wait for this action's outcome until the timeout.
            nested = self._record()
            if nested is None or nested.action not in (self._group.INIT,
                                                       action):
                raise exception.Error(
                    'Stopped, because another action has taken over the '
                    'members.')
            yield
            if self._is_wanted_by_a_newer_operation():
                self._cancel()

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
        for engine in records.locking_engines(self._context,
                                              self._group.resource_id):
            # An engine may die at any time, but none returns under its ID.
            if (engine not in self._dead_engines
                    and service_utils.engine_alive(self._context, engine)):
                return True
            self._dead_engines.add(engine)
        return False

    def _is_wanted_by_a_newer_operation(self) -> bool:
        # Not by traversal: a cancel changes that too, before the status.
        group = self._group
        parent = records.stack(self._context, group.stack.id)
        return (parent is not None
                and parent.status == group.status == group.IN_PROGRESS
                and parent.raw_template_id != group.stack.t.id)

    def _record(self) -> Optional[records.Stack]:
        return records.stack(self._context, self._group.resource_id)
