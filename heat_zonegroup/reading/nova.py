"""Ask Nova which zones there are."""

import functools
from typing import Any, Optional

from heat.engine import resource

from ..planning import model, plans
from ..planning.spec import request, text


class Zones:
    """Nova's zones, listed at most once."""

    def __init__(self, group: resource.Resource) -> None:
        self._group = group

    @functools.cached_property
    def availability(self) -> dict[str, bool]:
        try:
            # The detailed listing is for administrators only.
            zones = self._group.client('nova').availability_zones.list(
                detailed=False)
        except Exception as error:
            raise model.PlanError(
                "Nova's availability zones could not be listed, so nothing "
                f'was changed: {error}') from error
        return {z.zoneName: bool(z.zoneState['available']) for z in zones}

    def down(self, asked: request.Request) -> frozenset[str]:
        """Return the listed zones in which Nova would refuse a server."""
        return frozenset(zone for zone in asked.zones.listed
                         if self._refuses(_real_zone(asked, zone)))

    def check_servers(self, plan: plans.Plan) -> None:
        """Refuse a zone that Nova never had, or an arrival that it rejects.

        A cell that is down drops its zones from the listing, so one that the
        group has used is taken to be unavailable, not misspelt.
        """
        current = plan.current
        known = {*(member.zone for member in current.members.values()),
                 *current.last_zones.values(),
                 *request.zones_listed_in(plan.observed.last_properties)}
        fresh = {_real_zone(plan.asked, zone)
                 for zone in plan.asked.zones.listed if zone not in known}
        wanted = {member: _checked(plan.definition(member).get(
            'properties', {}).get('availability_zone'))
            for member in plan.arrivals()}
        fresh.update(zone for m, zone in wanted.items() if m.zone not in known)
        if unknown := sorted(zone for zone in fresh
                             if zone and zone not in self.availability):
            raise model.PlanError(
                f'Nova has no availability zone named {text.listing(unknown)}'
                f'. Its zones are: {", ".join(sorted(self.availability))}.')

        if stuck := [m for m, zone in wanted.items() if self._refuses(zone)]:
            zones = text.listing(sorted({str(m.zone) for m in stuck}))
            raise model.PlanError(
                f'{zones} is not available in Nova, so it cannot take '
                f'{text.members(m.name for m in stuck)}. Set zone_failover, '
                'unlist the zone, or wait for it to return.')

    def _refuses(self, zone: Optional[str]) -> bool:
        return zone is not None and not self.availability.get(zone)


def _real_zone(asked: request.Request, zone: str) -> Optional[str]:
    return _checked(asked.spec.real_zone(asked.start_index, zone))


def _checked(zone: Any) -> Optional[str]:
    """Return a zone if Nova checks it, which it does not in ZONE:HOST."""
    return zone if isinstance(zone, str) and zone and ':' not in zone else None
