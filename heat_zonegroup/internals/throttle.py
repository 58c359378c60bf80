"""Decide when each member of a step starts.

One starts every second, as in Heat. Others start early while one of this
process's few slots is free, and keep it until they finish.

A template member holds one of an engine's threads while the resources in it
wait for others, so an engine full of such members would hang. They start, by
either rule, only while every engine has threads to spare.
"""

import collections
from collections.abc import Collection
import functools
import threading
import time
from typing import Any

from heat.common.context import RequestContext
from oslo_config import cfg

from .. import config
from . import records

HEAT_PACE_SECONDS = 1.0
_BUSY_SHARE = 7 / 8

# The root stacks in which this process is starting members.
_roots: list[str] = []


@functools.cache
def _slots() -> threading.Semaphore:
    return threading.Semaphore(config.max_early_starts())


class Throttle:
    """The members that wait and those in flight, as a context manager."""

    def __init__(self, context: RequestContext, root_id: str,
                 names: Collection[str], may_hurry: bool, are_stacks: bool,
                 ) -> None:
        self._context = context
        self._root_id = root_id
        self._may_hurry = may_hurry and config.fast_updates()
        self._are_stacks = are_stacks
        self._next_due = time.monotonic()
        self._holding_slots: set[str] = set()
        self.waiting = collections.deque(names)
        self.in_flight: set[str] = set()

    def __enter__(self) -> 'Throttle':
        _roots.append(self._root_id)
        return self

    def __exit__(self, *exc_info: Any) -> None:
        _roots.remove(self._root_id)
        self.finish(set(self.in_flight))

    @property
    def holds_slots(self) -> bool:
        return bool(self._holding_slots)

    def finish(self, names: Collection[str]) -> None:
        for name in self._holding_slots.intersection(names):
            self._holding_slots.remove(name)
            _slots().release()
        self.in_flight.difference_update(names)

    def admit(self) -> list[str]:
        """Return the members that start now."""
        admitted: list[str] = []
        now = time.monotonic()
        room = self._room() if self.waiting else 0
        while self.waiting and len(admitted) < room:
            if now >= self._next_due:
                # Making up for a late poll, but not for a long wait.
                self._next_due = HEAT_PACE_SECONDS + max(
                    self._next_due, now - HEAT_PACE_SECONDS)
            elif self._may_hurry and _slots().acquire(blocking=False):
                self._holding_slots.add(self.waiting[0])
            else:
                break
            admitted.append(self.waiting.popleft())
        self.in_flight.update(admitted)
        return admitted

    def _room(self) -> int:
        """Return how many members the engines have threads for."""
        if not self._are_stacks:
            return len(self.waiting)
        spare = int(cfg.CONF.executor_thread_pool_size * _BUSY_SHARE
                    ) - records.most_locks_of_one_engine(self._context,
                                                         set(_roots))
        # Each needs one for itself and one inside. A lone one always starts.
        return max((spare + 1) // 2, 0 if self.in_flight else 1)
