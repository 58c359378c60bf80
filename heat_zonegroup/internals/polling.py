"""Wait on Heat's database: briefly at first, and through its errors."""

from collections.abc import Iterator
import contextlib
import time

from oslo_db import exception as db_exception
from oslo_log import log as logging

LOG = logging.getLogger(__name__)

_SHORTEST_SECONDS = 0.03
_LONGEST_SECONDS = 0.5
_SHARE_OF_WAIT = 0.1


class Poll:
    """Pauses that lengthen, up to the second of Heat's scheduler."""

    def __init__(self) -> None:
        self._began = time.monotonic()

    def pause(self) -> Iterator[None]:
        seconds = (time.monotonic() - self._began) * _SHARE_OF_WAIT
        if seconds > _LONGEST_SECONDS:
            yield
        else:
            time.sleep(max(seconds, _SHORTEST_SECONDS))


@contextlib.contextmanager
def outlasting_database_errors() -> Iterator[None]:
    try:
        yield
    except db_exception.DBError as error:
        LOG.warning('Could not poll the members; trying again: %r', error)
