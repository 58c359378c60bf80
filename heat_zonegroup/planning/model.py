"""The values that describe a group."""

from collections.abc import Iterable, Iterator, Mapping
import enum
import itertools
import types
from typing import Any, NamedTuple, Optional

EMPTY: Mapping[Any, Any] = types.MappingProxyType({})


class PlanError(Exception):
    """A request cannot be met. The message holds no property values."""


class Health(enum.Enum):
    HEALTHY = 'healthy'
    UNBUILT = 'has never finished creating'
    FAILED = 'failed after it was built'
    UNHEALTHY = 'was marked for replacement'


class Member(NamedTuple):
    name: int
    zone: Optional[str] = None
    # None until the planner has numbered the member within its zone.
    zone_index: Optional[int] = None
    # Members that join together share a generation; the lowest is oldest.
    generation: int = 0
    temporary: bool = False
    health: Health = Health.HEALTHY

    @property
    def healthy(self) -> bool:
        return self.health is Health.HEALTHY


class Layout(NamedTuple):
    """Who is in a group and where, and what the group must remember."""

    members: Mapping[int, Member] = EMPTY
    start_index: int = 0
    retired: frozenset[int] = frozenset()
    # The IDs in removal_policies, each with the name that it first matched.
    bound_ids: Mapping[str, int] = EMPTY
    asked_count: Optional[int] = None
    # The size last planned or signalled, which lasts until the count changes.
    size: Optional[int] = None
    # The zones whose members were given properties of their own.
    customised: frozenset[str] = frozenset()


def free_numbers(start: int, *taken: Iterable[Optional[int]]) -> Iterator[int]:
    """Yield the integers from start that are not taken, lowest first."""
    used = set().union(*taken)
    return itertools.filterfalse(used.__contains__, itertools.count(start))
