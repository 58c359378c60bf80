"""Read a group's properties, and refuse those that contradict each other."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, Optional

from .. import model
from . import definitions, limits, text, values, zone_settings, zone_source

SCALE_DOWN_ORDERS = HIGHEST_INDEX, OLDEST = ('highest_index', 'oldest')
REBALANCE_MODES = NONE, EVACUATE, EVEN = ('none', 'evacuate', 'even')
# The mode of a scaling signal: not even a zone's count or a pin moves anyone.
STAY = 'stay'


class Request(NamedTuple):
    """What a template asks of a group."""

    spec: definitions.MemberSpec
    zones: zone_settings.Zones
    # None where the template leaves the count out.
    asked_count: Optional[int]
    removals: tuple[str, ...]
    keep_retired: bool
    protected: frozenset[int]
    scale_down_order: str
    rebalance: str
    failover: bool
    min_zones: int
    min_size: int
    max_size: Optional[int]
    discard_volumes: bool
    auto_repair: bool
    # All that says where members go, to compare with an earlier request.
    zones_as_written: tuple[Any, ...]
    # The members that the rest of the template refers to by name.
    read_by_name: frozenset[int] = frozenset()
    surroundings: model.Surroundings = model.NO_SURROUNDINGS
    # Whether Heat is to compare every member with reality, as in --converge.
    visit_all: bool = False
    spread_limits: limits.Limits = limits.Limits()

    @property
    def is_signal(self) -> bool:
        return self.rebalance == STAY

    @property
    def evacuates(self) -> bool:
        return self.rebalance in (EVACUATE, EVEN)

    @property
    def start_index(self) -> int:
        return self.spec.start_index

    @property
    def roster(self) -> Optional[Mapping[int, str]]:
        """Return the zone map, if its keys alone say who is a member."""
        return self.spec.zone_map if self.asked_count is None else None

    @property
    def is_pinned(self) -> bool:
        """Whether the template, not the group, says where members go."""
        return self.spec.zone_map is not None or not self.zones.listed

    def size_is_fixed(self) -> bool:
        return self.roster is not None or self.zones.exact_size() is not None

    def is_bounded(self) -> bool:
        return bool(self.min_size) or self.max_size is not None

    def stated_size(self) -> Optional[int]:
        """Return the size that the template gives, if it gives one."""
        if self.asked_count is not None:
            return self.asked_count
        if self.roster is not None:
            return len(self.roster)
        return self.zones.exact_size()

    def after_failure_in(self, failed: frozenset[str]) -> 'Request':
        """Return the request with which a zone failover goes on."""
        return self._replace(
            zones=self.zones.without(failed),
            # Evening out the remaining zones would touch members that work.
            rebalance=EVACUATE if self.rebalance == EVEN else self.rebalance)

    def with_zones_down(self, down: frozenset[str]) -> 'Request':
        """Return the request once Nova has said which zones are down."""
        zones = self.zones._replace(down=down)
        return self._replace(
            zones=zones.without(down) if self.failover else zones)

    def clamp(self, size: int) -> int:
        """Return the nearest size that the bounds and zone counts allow."""
        size = max(size, self.min_size,
                   sum(self.zones.exact_counts().values()))
        return size if self.max_size is None else min(size, self.max_size)


def parse(properties: Mapping[str, Any], schema: values.MemberSchema,
          nova_zones: Mapping[str, bool] = model.EMPTY,
          occupied: Collection[str] = ()) -> Request:
    """Return the request that a group's resolved properties make.

    nova_zones says whether each of Nova's zones is available, and occupied
    holds the zones that have members.
    """
    settings = zone_settings.parse_settings(properties['zone_settings'])
    spec = definitions.MemberSpec(properties, settings, schema)
    result = Request(
        spec=spec,
        zones=_zones(properties, spec, nova_zones, occupied,
                     )._replace(settings=settings),
        asked_count=properties['count'],
        removals=removal_entries(properties),
        keep_retired=properties['removal_policies_mode'] != 'update',
        protected=protected(properties['protected_members']),
        scale_down_order=keyword(properties['scale_down_order']),
        rebalance=keyword(properties['rebalance']),
        failover=properties['zone_failover'],
        min_zones=properties['min_zones'],
        min_size=properties['min_size'],
        max_size=properties['max_size'],
        discard_volumes=properties['discard_volumes_on_move'],
        auto_repair=properties['auto_repair'],
        zones_as_written=zone_request(properties))

    zone_settings.check_settings_are_spelt_right(result.zones, occupied)
    _check_zones_reach_members(result)
    _check_zone_counts(result)
    _check_roster(result)
    _check_bounds(result)
    return result


def keyword(value: str) -> str:
    return value.strip().lower()


def removal_entries(properties: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(
        entry for policy in properties.get('removal_policies') or ()
        for entry in text.names((policy or {}).get('resource_list'),
                                'removal_policies'))


def zones_listed_in(properties: Mapping[str, Any]) -> list[str]:
    """Return the zones in properties that were accepted once."""
    return _as_written(properties.get('availability_zones'))


def zone_property_in(properties: Mapping[str, Any]) -> str:
    return str(properties.get('zone_property') or 'availability_zone').strip()


def zone_request(properties: Mapping[str, Any]) -> tuple[Any, ...]:
    """Return the zones and the rebalance mode in properties."""
    members = (properties.get('resource_def') or {}).get('properties') or {}
    key = zone_property_in(properties)
    return (zones_listed_in(properties),
            _as_written(properties.get('discover_zones')), members.get(key),
            keyword(properties.get('rebalance') or NONE))


def _as_written(names: Any) -> list[str]:
    entries = names.split(',') if isinstance(names, str) else names or ()
    return [str(entry).strip() for entry in entries]


def discovery_patterns(properties: Mapping[str, Any]) -> tuple[str, ...]:
    return text.names(properties['discover_zones'], 'discover_zones',
                      zone_settings.MAX_ZONES)


def protected(entries: Any) -> frozenset[int]:
    return text.member_names(entries, 'protected_members')


def _zones(properties: Mapping[str, Any], spec: definitions.MemberSpec,
           nova_zones: Mapping[str, bool], occupied: Collection[str],
           ) -> zone_settings.Zones:
    in_def = f'resource_def.properties.{spec.zone_property}'
    listed = text.names(properties['availability_zones'],
                        'availability_zones', zone_settings.MAX_ZONES)
    patterns = discovery_patterns(properties)
    source = spec.zone_source
    in_place = text.names(list(source.zones), in_def, zone_settings.MAX_ZONES)
    pinned = not isinstance(source, zone_source.ZoneList)

    given = [where for where, used in (('availability_zones', listed),
                                       ('discover_zones', patterns),
                                       (in_def, in_place or pinned)) if used]
    if len(given) > 1:
        raise model.PlanError(f'{" and ".join(given)} each say where members '
                              'go. Keep one of them.')
    if patterns:
        return zone_settings.discover(patterns, nova_zones, occupied)
    return zone_settings.Zones(listed or in_place)


def _check_zones_reach_members(request: Request) -> None:
    spec = request.spec
    schema = spec.schema
    if (schema.checked and not schema.unknown and request.zones.listed
            and spec.zone_property not in schema.properties
            and not spec.overrides
            and not spec.uses(spec.zone_var)):
        raise model.PlanError(
            f'The zones reach no member: {spec.resource_type} has '
            f'no property "{spec.zone_property}". Name the right '
            f'one in zone_property, use {spec.zone_var} in '
            'resource_def.properties, or give zone_settings some properties.')


def _check_zone_counts(request: Request) -> None:
    counts = request.zones.exact_counts()
    total = sum(counts.values())
    if counts and request.spec.zone_map is not None:
        raise model.PlanError(
            'A zone map already says how many members each zone has. Remove '
            'the counts from zone_settings.')
    if request.asked_count is None:
        if counts and not (request.size_is_fixed() or request.is_bounded()):
            uncounted = sorted(set(request.zones.listed).difference(counts))
            raise model.PlanError(
                'count may be left out only when every zone has a count in '
                f'zone_settings. Give one to {text.listing(uncounted)}, or '
                'to the group.')
        return
    if request.zones.exact_size() not in (None, request.asked_count):
        raise model.PlanError(
            f'count is {request.asked_count}, but every zone has a count in '
            f'zone_settings, and they add up to {total}. Leave count out.')
    if request.asked_count < total:
        raise model.PlanError(
            f'count is {request.asked_count}, but the counts in '
            f'zone_settings add up to {total}. Raise count or lower them.')


def _check_roster(request: Request) -> None:
    too_low = [n for n in request.roster or () if n < request.start_index]
    if too_low:
        raise model.PlanError(
            f'The zone map names {text.members(too_low)}, below start_index '
            f'{request.start_index}. Lower start_index or drop those entries.')


def _check_bounds(request: Request) -> None:
    if not request.is_bounded():
        return
    low, high, count = request.min_size, request.max_size, request.asked_count
    if request.size_is_fixed():
        raise model.PlanError(
            'min_size and max_size cannot apply to a group whose size is '
            'fixed by a zone map or by a count for every zone. Remove them.')
    if high is not None and high < max(
            low, sum(request.zones.exact_counts().values())):
        raise model.PlanError(
            f'max_size ({high}) must be at least min_size ({low}), and at '
            'least the sum of the counts in zone_settings.')
    if count is not None and request.clamp(count) != count:
        raise model.PlanError(
            f'count is {count}, outside the bounds: min_size is {low} and '
            f'max_size is {"not set" if high is None else high}.')
