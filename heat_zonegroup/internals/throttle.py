"""Decide when each member of a step starts.

One starts every second, as in Heat. Others start early while one of this
process's few slots is free, and keep it until they finish.

A template member holds one of an engine's threads while the resources in it
wait for others, so an engine full of such members would hang. They start, by
either rule, only while every engine has threads to spare.
"""

import collections
from collections.abc import Collection, Iterator
import contextlib
import functools
import threading
import time
from typing import Any

from oslo_config import cfg

from .. import config
from . import records

HEAT_PACE_SECONDS = 1.0
_BUSY_SHARE = 7 / 8
_EARLY_SHARE = 1 / 4

# The root stacks in which this process has a step under way.
_roots: list[str] = []
# The steps whose members it is still starting.
_steps: list['Throttle'] = []
# Or two steps would both count on the same spare threads.
_admitting = threading.Lock()


@functools.cache
def _slots() -> threading.Semaphore:
    return threading.Semaphore(config.max_early_starts())


@contextlib.contextmanager
def counting_threads_of(root_id: str) -> Iterator[None]:
    """Make every step of this process allow for the threads of a stack."""
    _roots.append(root_id)
    try:
        yield
    finally:
        _roots.remove(root_id)


class Throttle:
    """The members that wait and those in flight, as a context manager."""

    def __init__(self, names: Collection[str],
                 may_hurry: bool, are_stacks: bool) -> None:
        self._may_hurry = may_hurry and config.fast_updates()
        self._are_stacks = are_stacks
        self._next_due = time.monotonic()
        self._holding_slots: set[str] = set()
        self.waiting = collections.deque(names)
        self.in_flight: set[str] = set()
        # The template members in flight whose thread shows as no lock yet.
        self._unseen: set[str] = set()

    def __enter__(self) -> 'Throttle':
        _steps.append(self)
        return self

    def __exit__(self, *exc_info: Any) -> None:
        _steps.remove(self)
        self.finish(set(self.in_flight))

    @property
    def needs_news(self) -> bool:
        """Whether any start, of this step or another, depends on progress."""
        return bool(self.waiting or self._holding_slots or self._unseen)

    def see_locked(self, names: Collection[str]) -> None:
        self._unseen.difference_update(names)

    def finish(self, names: Collection[str]) -> None:
        for name in self._holding_slots.intersection(names):
            self._holding_slots.remove(name)
            _slots().release()
        self.in_flight.difference_update(names)
        self._unseen.difference_update(names)

    def admit(self) -> list[str]:
        """Return the members that start now."""
        if not (self._are_stacks and self.waiting):
            return self._admit(len(self.waiting))
        with _admitting:
            admitted = self._admit(self._room())
            self._unseen.update(admitted)
        return admitted

    def _admit(self, room: int) -> list[str]:
        admitted: list[str] = []
        now = time.monotonic()
        while self.waiting and len(admitted) < room:
            if now >= self._next_due:
                # Making up for a late poll, but not for a long wait.
                self._next_due = HEAT_PACE_SECONDS + max(
                    self._next_due, now - HEAT_PACE_SECONDS)
            elif self._may_start_early() and _slots().acquire(blocking=False):
                self._holding_slots.add(self.waiting[0])
            else:
                break
            admitted.append(self.waiting.popleft())
        self.in_flight.update(admitted)
        return admitted

    def _may_start_early(self) -> bool:
        if not (self._may_hurry and self._are_stacks):
            return self._may_hurry
        # However many slots an operator allows: _room() sees neither other
        # processes' bursts nor the threads that a member will need inside.
        early = sum(len(step._holding_slots) for step in tuple(_steps)
                    if step._are_stacks)
        return bool(early < cfg.CONF.executor_thread_pool_size * _EARLY_SHARE)

    def _room(self) -> int:
        """Return how many template members the engines have threads for."""
        # In this order, a member that takes its lock meanwhile is not missed.
        busy = sum(len(step._unseen) for step in tuple(_steps))
        busy += records.most_locks_of_one_engine(set(_roots))
        spare = int(cfg.CONF.executor_thread_pool_size * _BUSY_SHARE) - busy
        # Each needs one for itself and one inside. A lone one always starts.
        return max((spare + 1) // 2, 0 if self.in_flight else 1)
