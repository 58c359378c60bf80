"""The zones that a group spreads over, and the settings of each."""

from collections.abc import Collection, Mapping
import fnmatch
from typing import Any, NamedTuple, Optional

from .. import model
from . import text

MAX_ZONES = 1000
MAX_DOMAIN_DEPTH = 8
# It holds the hosts that are in no zone, and Nova advises against naming it.
DEFAULT_NOVA_ZONE = 'nova'


class Settings(NamedTuple):
    """One entry of zone_settings."""

    properties: Mapping[str, Any] = model.EMPTY
    exact_count: Optional[int] = None
    domain: tuple[str, ...] = ()


class Zones(NamedTuple):
    # In round-robin order. A repeated name is a weight.
    listed: tuple[str, ...] = ()
    settings: Mapping[str, Settings] = model.EMPTY
    # Listed zones that take no new members.
    closed: frozenset[str] = frozenset()
    # Listed zones that Nova says are unavailable.
    down: frozenset[str] = frozenset()
    # Closed zones that also give up their unbuilt members.
    failed: frozenset[str] = frozenset()

    def without(self, failed: frozenset[str]) -> 'Zones':
        """Return the zones as a failover goes round some of them."""
        return self._replace(closed=self.closed | failed,
                             failed=self.failed | failed)

    def rank(self, zone: Optional[str]) -> tuple[int, str]:
        """Return a key that sorts zones in list order, the unlisted last."""
        if zone in self.listed:
            return self.listed.index(zone), ''
        return len(self.listed), zone or ''

    def settings_of(self, zone: Optional[str]) -> Settings:
        return self.settings.get(zone or '') or _NO_SETTINGS

    def exact_counts(self) -> dict[str, int]:
        counts = ((z, self.settings_of(z).exact_count) for z in self.listed)
        return {zone: count for zone, count in counts if count is not None}

    def exact_size(self) -> Optional[int]:
        """Return the group's size, if zone counts alone decide it."""
        counts = self.exact_counts()
        all_exact = counts and counts.keys() == set(self.listed)
        return sum(counts.values()) if all_exact else None

    def flexible(self) -> list[str]:
        """Return the zones that can take any number of new members."""
        rigid = self.closed.union(self.exact_counts())
        return [z for z in dict.fromkeys(self.listed) if z not in rigid]


_NO_SETTINGS = Settings()
_SETTINGS_KEYS = ('properties', 'count', 'domain')


def parse_settings(zone_settings: Mapping[Any, Any]) -> dict[str, Settings]:
    if len(zone_settings) > MAX_ZONES:
        raise model.PlanError(f'zone_settings has {len(zone_settings)} '
                              f'entries; the limit is {MAX_ZONES}.')
    result: dict[str, Settings] = {}
    for key, entry in zone_settings.items():
        zone = text.name(key, 'zone_settings')
        if not zone or zone in result:
            raise model.PlanError(
                f'zone_settings: the zone name "{zone}" is blank or repeated. '
                'Give each zone one entry.')
        result[zone] = _parse_entry(entry, f'zone_settings.{zone}')
    return result


def check_settings_are_spelt_right(zones: Zones, occupied: Collection[str],
                                   ) -> None:
    """Refuse settings that would be ignored for their capitals alone."""
    listed = {zone.casefold(): zone for zone in zones.listed}
    for zone in zones.settings.keys() - {*zones.listed, *occupied}:
        if zone.casefold() in listed:
            raise model.PlanError(
                f'zone_settings.{zone} matches no listed zone. Did you mean '
                f'"{listed[zone.casefold()]}"?')


def discover(patterns: Collection[str], nova_zones: Mapping[str, bool],
             occupied: Collection[str]) -> Zones:
    """Return the zones that match any of some patterns.

    A cell that is down drops its zones from Nova's listing, so a zone that
    has members stays listed, as unavailable.
    """
    def matches(zone: str) -> bool:
        return any(fnmatch.fnmatchcase(zone, p) for p in patterns)

    offered = {zone: available for zone, available in nova_zones.items()
               if zone != DEFAULT_NOVA_ZONE or zone in patterns}
    found = sorted(filter(matches, {*offered, *occupied}))
    if not found:
        raise model.PlanError(
            'discover_zones matches none of the zones that Nova lists '
            f'({text.listing(sorted(nova_zones))}). Change the patterns. The '
            f'default zone, {DEFAULT_NOVA_ZONE}, matches only its own name.')
    return Zones(tuple(found), closed=frozenset(
        zone for zone in found if not offered.get(zone)))


def _parse_entry(entry: Any, where: str) -> Settings:
    entry = _a_map(entry, where)
    for key in entry:
        if key not in _SETTINGS_KEYS:
            raise model.PlanError(f'{where}: unknown key "{key}". '
                                  + text.suggestion(str(key), _SETTINGS_KEYS))

    count = text.number(entry.get('count'))
    if count is None and entry.get('count') is not None:
        raise model.PlanError(
            f'{where}.count must be a whole number, 0 or more.')

    return Settings(
        _a_map(entry.get('properties'), f'{where}.properties'),
        count,
        text.names(entry.get('domain'), f'{where}.domain', MAX_DOMAIN_DEPTH))


def _a_map(value: Any, where: str) -> Mapping[str, Any]:
    if value is not None and not isinstance(value, Mapping):
        raise model.PlanError(f'{where} must be a map.')
    return value or {}
