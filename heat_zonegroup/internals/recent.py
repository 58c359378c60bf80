"""Count recent happenings in a group's resource data, to keep them rare."""

from collections.abc import Iterable
import json
import time

from heat.engine import resource

# Resource data holds 64 KiB.
_MOST_ENTRIES = 200


class Recent:
    """When each of some things happened, within a window of time."""

    def __init__(self, group: resource.Resource, key: str, seconds: float,
                 ) -> None:
        self._group = group
        self._key = key
        self._entries = [
            (thing, moment)
            for thing, moment in json.loads(group.data().get(key, '[]'))
            if moment > time.time() - seconds]

    def count(self, thing: str) -> int:
        return sum(known == thing for known, _ in self._entries)

    def add(self, things: Iterable[str]) -> None:
        if added := [(thing, int(time.time())) for thing in things]:
            self._entries += added
            self._group.data_set(self._key,
                                 json.dumps(self._entries[-_MOST_ENTRIES:]))

    def clear(self) -> None:
        if self._entries:
            self._entries = []
            self._group.data_set(self._key, '[]')
