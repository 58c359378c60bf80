"""Let one engine at a time scale a group.

Heat's own locks will not do. An update that finds a resource locked waits for
a wake-up that only another update sends, and up to Heat 25 a check or suspend
takes the stack lock. The lease is a sync point of the nested stack that
belongs to no traversal, and is purged with the stack. Its holder moves the
atomic key every second, so one that stops moving has lost its engine.
"""

from collections.abc import Generator, Iterator
import contextlib
import threading
import time
from typing import Any, Optional

from heat.common import context as heat_context
from heat.common import timeutils
from heat.engine import sync_point
from oslo_db import exception as db_exception
from oslo_log import log as logging
from oslo_utils import uuidutils

from . import records

LOG = logging.getLogger(__name__)

RENEWAL_SECONDS = 1
SILENCE_SECONDS = 10

_TRAVERSAL = 'zoned-group-scaling'


class Lease:
    """One holder's claim on a group."""

    def __init__(self, stack_id: str) -> None:
        self._stack_id = stack_id
        self._token = uuidutils.generate_uuid()
        self._renewed_at = time.monotonic()
        self._taken_over = False

    def is_lost(self) -> bool:
        """Return whether someone else has the lease, or may now take it."""
        return (self._taken_over
                or time.monotonic() - self._renewed_at >= SILENCE_SECONDS)

    def _take(self, context: Any) -> bool:
        if _read(self._stack_id) is None:
            with contextlib.suppress(db_exception.DBDuplicateEntry):
                sync_point.create(context, self._stack_id, _TRAVERSAL, True,
                                  self._stack_id)
        row = _read(self._stack_id)
        return _holder(row) is None and _swap(context, row, self._token)

    def _keep(self, finished: threading.Event) -> None:
        """Renew the lease until the work is finished, then release it."""
        # Threads must not share a context's database session.
        context = heat_context.get_admin_context()
        while not finished.wait(RENEWAL_SECONDS) and not self.is_lost():
            # Timed from before the write, so that we give up before we can
            # be evicted.
            began = time.monotonic()
            if self._pass_to(context, self._token):
                self._renewed_at = began
        while not self._pass_to(context, None) and not self.is_lost():
            time.sleep(RENEWAL_SECONDS)

    def _pass_to(self, context: Any, holder: Optional[str]) -> bool:
        try:
            # Read each time, as a write that raised may still have landed.
            row = _read(self._stack_id)
            self._taken_over = _holder(row) != self._token
            return not self._taken_over and _swap(context, row, holder)
        except Exception as error:
            LOG.warning('Stack %s: could not write the scaling lease: %r',
                        self._stack_id, error)
            return False


def is_taken(stack_id: str) -> bool:
    """Return whether the lease has a holder, dead or alive."""
    return _holder(_read(stack_id)) is not None


def is_held(context: Any, stack_id: str) -> Generator[None, None, bool]:
    """A task that returns whether a live engine holds the lease."""
    row = _read(stack_id)
    silence = timeutils.Duration(SILENCE_SECONDS)
    while _holder(row) is not None:
        if silence.expired():
            _swap(context, row, None)
        yield
        latest = _read(stack_id)
        if latest is None or latest.atomic_key != row.atomic_key:
            return _holder(latest) is not None
    return False


@contextlib.contextmanager
def taken(context: Any, stack_id: str) -> Iterator[Optional[Lease]]:
    """Hold the lease and yield it, or yield None if it is not free."""
    lease = Lease(stack_id)
    if not lease._take(context):
        yield None
        return

    finished = threading.Event()
    keeper = threading.Thread(target=lease._keep, args=(finished,))
    keeper.start()
    try:
        yield lease
    finally:
        finished.set()
        keeper.join()


def _read(stack_id: str) -> Any:
    return records.sync_point(stack_id, _TRAVERSAL)


def _holder(row: Any) -> Optional[str]:
    return None if row is None else row.input_data.get('holder')


def _swap(context: Any, row: Any, holder: Optional[str]) -> bool:
    """Name the holder, unless the row has changed since it was read."""
    return bool(sync_point.update_input_data(
        context, row.entity_id, _TRAVERSAL, True, row.atomic_key,
        {'holder': holder}))
