"""Let one engine at a time scale a group.

Heat's resource lock will not do: an update that finds it taken waits for a
wake-up that only another update sends. The lease is the nested stack's stack
lock, which convergence leaves unused. Its holder changes the token in it
every second, so one that stops changing has lost its engine.
"""

from collections.abc import Generator, Iterator
import contextlib
import threading
from typing import Any

from heat.common import timeutils
from heat.objects import stack_lock
from oslo_utils import uuidutils

_Lock = stack_lock.StackLock

RENEWAL_SECONDS = 1
SILENCE_SECONDS = 10


def is_held(context: Any, stack_id: str) -> Generator[None, None, bool]:
    """A task that returns whether a live engine holds the lease."""
    token = _Lock.get_engine_id(context, stack_id)
    silence = timeutils.Duration(SILENCE_SECONDS)
    while token is not None:
        if silence.expired():
            _Lock.release(context, stack_id, token)
        yield
        latest = _Lock.get_engine_id(context, stack_id)
        if latest != token:
            return latest is not None
    return False


@contextlib.contextmanager
def taken(context: Any, stack_id: str) -> Iterator[bool]:
    """Hold the lease if it is free, and say whether it was."""
    token = uuidutils.generate_uuid()
    if _Lock.create(context, stack_id, token) is not None:
        yield False
        return

    finished = threading.Event()
    keeper = threading.Thread(target=_keep,
                              args=(context, stack_id, token, finished))
    keeper.start()
    try:
        yield True
    finally:
        finished.set()
        keeper.join()


def _keep(context: Any, stack_id: str, token: str, finished: threading.Event,
          ) -> None:
    while not finished.wait(RENEWAL_SECONDS):
        renewed = uuidutils.generate_uuid()
        if _Lock.steal(context, stack_id, token, renewed) is not None:
            return
        token = renewed
    _Lock.release(context, stack_id, token)
