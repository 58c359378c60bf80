"""Tell from Heat's records how one member really stands.

The nested template says what was last asked for. After a failed or cancelled
update the records know better: each points to the template that built it,
and a member that was being replaced has more than one. Heat keeps only the
last action in a record, so a check or a suspend hides how a build ended.
"""

from collections.abc import Callable, Mapping, Sequence
import itertools
import re
from typing import Any, NamedTuple, Optional

from . import model, state

# Heat's words, which tests pin.
INIT, CREATE, UPDATE, DELETE, CHECK = (
    'INIT', 'CREATE', 'UPDATE', 'DELETE', 'CHECK')
IN_PROGRESS, COMPLETE, FAILED = 'IN_PROGRESS', 'COMPLETE', 'FAILED'
HIDE_THE_LAST_OUTCOME = CHECK, 'SUSPEND', 'RESUME', 'SNAPSHOT'
ENGINE_LOST = 'Worker went down'
CANCELLED = 'Stack UPDATE cancelled'
# How a reason begins when Heat, and not a user's mark, has failed a check.
# Heat 22 prints a stack's reasons as a list, once for each level of nesting.
_CHECK_FAILURE = re.compile(
    rf'''(\[\\*['"])*(\w+: resources[.[]|CHECK aborted|{ENGINE_LOST})''')

_Health = model.Health


class Inside(NamedTuple):
    """The stack behind the record of a template member."""

    action: str = CREATE
    status: str = COMPLETE
    # Whether a resource at any depth has failed or is marked unhealthy.
    has_failure: bool = False
    # Whether it, and every stack below it, completed its last action.
    is_at_rest: bool = True


class Record(NamedTuple):
    """What Heat has stored about one resource."""

    id: int
    name: str
    action: str
    status: str
    template_id: int
    physical_id: Optional[str] = None
    reason: str = ''
    # Stored as a create begins, and when an update succeeds.
    properties: Mapping[str, Any] = model.EMPTY
    is_replacement: bool = False
    created: int = 0
    inside: Optional[Inside] = None

    @property
    def works(self) -> bool:
        return self.status == COMPLETE and self.action not in (INIT, DELETE)

    @property
    def is_being_deleted(self) -> bool:
        return DELETE in (self.action, self.inside and self.inside.action)

    @property
    def lost_its_engine(self) -> bool:
        """Whether an update ended without Heat noting its template."""
        return self.action == UPDATE and (self.status == IN_PROGRESS
                                          or ENGINE_LOST in self.reason)

    @property
    def failed_a_check(self) -> bool:
        """Whether a stack check failed on it, or was cut short."""
        return self.action == CHECK and (self.status == IN_PROGRESS or (
            self.status == FAILED and bool(_CHECK_FAILURE.match(self.reason))))

    @property
    def is_marked(self) -> bool:
        """Whether Heat will replace it whole at its next update."""
        failed_check = CHECK, FAILED
        # A template member that failed a stack check is repaired from within.
        return (self.action, self.status) == failed_check and (
            self.inside is None or self.inside[:2] != failed_check)

    def has_properties_of(self, definition: model.Definition) -> bool:
        return bool(self.properties == (definition.get('properties') or {}))


class Version(NamedTuple):
    """One of the templates that the nested stack has had."""

    id: int
    definitions: model.Definitions
    # The stock group stores none.
    state: Optional[state.State]


class Standing(NamedTuple):
    member: model.Member
    # The template whose definition of the member is in effect.
    version: Version
    # Records begun as replacements while the old resource still works.
    replacements: Sequence[Record] = ()
    # Whether Heat has nothing left to finish or to clean up for it.
    is_tidy: bool = True
    # Whether a later action hides how its last create or update ended.
    is_outcome_hidden: bool = False
    physical_id: Optional[str] = None
    # Whether it is in service, although its last update did not finish.
    is_cut_short: bool = False
    # Whether its old resource works, but a replacement for that has failed.
    is_half_replaced: bool = False

    @property
    def definition(self) -> model.Definition:
        return self.version.definitions[self.member.name]


def assess(name: int, records: Sequence[Record], latest: Version,
           version: Callable[[int], Version],
           zone_property: Optional[str] = None) -> Optional[Standing]:
    """Return a member's health, definition and zone; None if it is no more.

    records are those under its name, oldest first. The one in effect is the
    oldest that works, or else the newest. A member that the latest template
    drops is still one until Heat begins to delete it, if it was ever built.
    """
    remaining = [r for r in records if not r.is_being_deleted]
    if records and not remaining:
        return None
    working = list(itertools.dropwhile(lambda r: not r.works, remaining))
    record = next(iter(working or remaining[-1:]), None)

    built_from = version(record.template_id) if record else latest
    if name in latest.definitions and (name not in built_from.definitions
                                       or (record and record.lost_its_engine)):
        built_from = latest
    if name not in built_from.definitions:
        return None
    definition = built_from.definitions[name]

    member = _as_stored(name, record, built_from, latest)
    member = member._replace(
        health=_health(member, record, remaining, definition))
    if name not in latest.definitions and member.health is _Health.UNBUILT:
        return None
    properties = (record and record.properties) or definition.get('properties')
    return Standing(
        with_zone(member, properties, zone_property), built_from, working[1:],
        is_tidy=len(records) == len(working) == 1 and (
            working[0].inside is None or working[0].inside.is_at_rest),
        is_outcome_hidden=bool(record
                               and record.action in HIDE_THE_LAST_OUTCOME),
        physical_id=record.physical_id if record else None,
        is_cut_short=member.healthy and not working,
        is_half_replaced=member.healthy and any(
            newer.status == FAILED for newer in working[1:]))


def _as_stored(name: int, record: Optional[Record], built_from: Version,
               latest: Version) -> model.Member:
    """Return a member as the newest state that knows it has it."""
    for source in latest, built_from:
        if source.state is not None and name in source.state.layout.members:
            member = source.state.layout.members[name]
            if source is built_from and _finished(record,
                                                  source.definitions[name]):
                return member._replace(health=_Health.HEALTHY)
            return source.state.before_move(member)

    # Of a stock member, only Heat's own record is known.
    never_built = record is None or (record.action in (INIT, CREATE)
                                     and not record.is_replacement)
    return model.Member(
        name, generation=record.created if record else 0,
        health=_Health.UNBUILT if never_built else _Health.HEALTHY)


def _finished(record: Optional[Record], definition: model.Definition) -> bool:
    """Return whether Heat has built a record as a definition asks."""
    if record is not None and record.action in HIDE_THE_LAST_OUTCOME:
        return record.has_properties_of(definition)
    return record is not None and record.works


def _health(stored: model.Member, record: Optional[Record],
            records: Sequence[Record], definition: model.Definition,
            ) -> model.Health:
    if record is None or not record.works:
        if any(other.is_marked for other in records):
            return _Health.MARKED
        if stored.health is _Health.UNBUILT:
            return _Health.UNBUILT
        if record is None or not _was_only_visited(record, definition):
            return _Health.FAILED
    has_failure = record.inside is not None and record.inside.has_failure
    return _Health.FAILED if has_failure else _Health.HEALTHY


def _was_only_visited(record: Record, definition: model.Definition) -> bool:
    """Return whether an update that changed no property was cut short.

    Heat marks such a member as failed, although it is in service.
    """
    cancelled = record.action == UPDATE and CANCELLED in record.reason
    return ((cancelled or record.lost_its_engine)
            and record.has_properties_of(definition))


def with_zone(member: model.Member, properties: Optional[Mapping[str, Any]],
              zone_property: Optional[str]) -> model.Member:
    """Give a member that has no zone the one in its zone property."""
    zone = (properties or {}).get(zone_property or '')
    if member.zone is None and isinstance(zone, (str, int)) and zone != '':
        return member._replace(zone=str(zone), zone_index=None)
    return member
