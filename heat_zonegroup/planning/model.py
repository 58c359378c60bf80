"""The values that describe a group."""

from collections.abc import Iterable, Iterator, Mapping
import enum
import itertools
import types
from typing import Any, NamedTuple, Optional

EMPTY: Mapping[Any, Any] = types.MappingProxyType({})

# A member's entry in the nested template.
Definition = dict[str, Any]
Definitions = Mapping[int, Definition]


class PlanError(Exception):
    """A request cannot be met. The message holds no property values."""


class Health(enum.Enum):
    HEALTHY = 'healthy'
    UNBUILT = 'has never finished creating'
    FAILED = 'failed after it was built'
    MARKED = 'was marked for replacement'
    # Only Nova knows of these two.
    DEAD = 'its server is gone or in ERROR'
    STOPPED = 'its server is stopped'


class Cause(enum.Enum):
    """Why a member is deleted, moved or changed, as its event says it."""

    NAMED = 'named in removal_policies'
    BELOW_START_INDEX = 'below start_index'
    LEFT_ZONE_MAP = 'dropped from the zone map'
    UNFINISHED_REMOVAL = 'its removal had begun'
    TEMPORARY = 'no longer needed for min_in_service'
    NEVER_BUILT = 'could not be created'

    SHRINK_ENTRY_GONE = 'the size fell: its entry has left a list or map'
    SHRINK_NOT_WORKING = 'the size fell: not working'
    SHRINK_STOPPED = 'the size fell: stopped'
    SHRINK_UNLISTED = 'the size fell: not in a listed zone'
    SHRINK_ZONE_COUNT = "the size fell: above its zone's count"
    SHRINK_FULLEST = 'the size fell: in the fullest zone'
    SHRINK_ORDER = 'the size fell: first by scale_down_order'

    MOVE_PINNED = 'the template pins it there'
    MOVE_FAILOVER = 'zone_failover'
    MOVE_UNLISTED = 'zone no longer listed'
    MOVE_ZONE_COUNT = 'zone count'
    MOVE_BALANCE = 'restoring balance'

    REDEFINED = 'definition changed'
    CUT_SHORT = 'its last update was cut short'
    BROKEN = 'broken'
    ROLLBACK = 'rollback'


Causes = Mapping[int, Cause]


class Member(NamedTuple):
    name: int
    zone: Optional[str] = None
    # None until the planner has numbered the member within its zone.
    zone_index: Optional[int] = None
    # Members that join together share a generation; the lowest is oldest.
    generation: int = 0
    temporary: bool = False
    health: Health = Health.HEALTHY
    # The zone and number that its definition has, if its server was not given
    # that zone and so counts in the one where it stands.
    defined_as: Optional[tuple[Optional[str], Optional[int]]] = None

    def as_defined(self) -> 'Member':
        if self.defined_as is None:
            return self
        zone, zone_index = self.defined_as
        return self._replace(zone=zone, zone_index=zone_index, defined_as=None)

    @property
    def is_unzoned(self) -> bool:
        """Whether it counts in a zone, although its definition has none."""
        return self.defined_as is not None and self.defined_as[0] is None

    @property
    def healthy(self) -> bool:
        return self.health is Health.HEALTHY

    @property
    def needs_repair(self) -> bool:
        """Whether Heat's records say that it must be built or mended."""
        return self.health in (Health.UNBUILT, Health.FAILED, Health.MARKED)

    @property
    def is_broken(self) -> bool:
        return self.needs_repair or self.health is Health.DEAD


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
    # The zone of each name that has left, in case it returns.
    last_zones: Mapping[int, str] = EMPTY
    # The length of each per-member list, by its path in the properties.
    list_lengths: Mapping[str, int] = EMPTY
    # The members that do not have the current revision.
    waiting: frozenset[int] = frozenset()
    protected: frozenset[int] = frozenset()
    # Set in format 1, when no rule could move a member without a zone. So that
    # an upgrade moves nobody, it lasts until the zones or rebalance change.
    spares_unzoned: bool = False


class Whereabouts(NamedTuple):
    """Where Nova says that a member's servers stand."""

    zone: str
    # Whether that is outside the member's own zone.
    is_elsewhere: bool = False
    was_given_zone: bool = False


class Revision(NamedTuple):
    """What a member is built from."""

    # The definition, with all that it reaches in place of the names for it.
    content: Definition
    # A digest of each file and environment entry, by a label for messages.
    parts: Mapping[str, str] = EMPTY


class Surroundings:
    """The files and environment around members; by itself, none."""

    def revision(self, name: int, definition: Definition) -> Revision:
        return Revision(definition)

    def is_same_for(self, name: int, definition: Definition,
                    other: 'Surroundings') -> bool:
        return (self.revision(name, definition).content
                == other.revision(name, definition).content)


NO_SURROUNDINGS = Surroundings()


class Observed(NamedTuple):
    """A group as it stands, which is all that a plan starts from."""

    layout: Layout = Layout()
    definitions: Definitions = EMPTY
    # Former members that Heat has yet to finish deleting.
    remnants: frozenset[int] = frozenset()
    # The group's own properties when an operation last succeeded.
    last_properties: Mapping[str, Any] = EMPTY
    # The members that each new entry of removal_policies identifies.
    matches: Mapping[str, frozenset[int]] = EMPTY
    # The files and environment with which each member was built.
    surroundings: Mapping[int, Surroundings] = EMPTY
    # Members that work, but after which Heat has something to clean up.
    untidy: frozenset[int] = frozenset()
    # Members that work, but whose update was cancelled, lost its engine, or
    # may have failed before a check hid that.
    cut_short: frozenset[int] = frozenset()
    # Members whose replacement has failed. The old server runs, but Heat has
    # taken its ports.
    half_replaced: frozenset[int] = frozenset()
    whereabouts: Mapping[int, Whereabouts] = EMPTY
    # Members that are not to be repaired now, whatever their health.
    spared: frozenset[int] = frozenset()

    def surroundings_of(self, name: int) -> Surroundings:
        return self.surroundings.get(name, NO_SURROUNDINGS)

    def revision_of(self, name: int) -> Revision:
        return self.surroundings_of(name).revision(name,
                                                   self.definitions[name])

    def properties_of(self, name: int) -> Mapping[str, Any]:
        return self.definitions.get(name, EMPTY).get('properties') or EMPTY


def free_numbers(start: int, *taken: Iterable[Optional[int]]) -> Iterator[int]:
    """Yield the integers from start that are not taken, lowest first."""
    used = set().union(*taken)
    return itertools.filterfalse(used.__contains__, itertools.count(start))
