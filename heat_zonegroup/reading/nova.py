"""Ask Nova about its zones and about servers."""

from collections.abc import Collection, Iterator, Mapping
import functools
from typing import Any, NamedTuple, Optional

from heat.engine import resource
from oslo_log import log as logging

from ..planning import model, plans
from ..planning.spec import request, text

LOG = logging.getLogger(__name__)

_STOPPED = ('SHUTOFF', 'SUSPENDED', 'PAUSED', 'SHELVED', 'SHELVED_OFFLOADED',
            'SOFT_DELETED')
# A listing holds all of a project's servers, so a few are asked for singly.
_MOST_ASKED_SINGLY = 3


class Server(NamedTuple):
    """What Nova says of a server. The defaults stand for no clear answer."""

    health: model.Health = model.Health.HEALTHY
    zone: Optional[str] = None
    exists: bool = True


_GONE = Server(model.Health.DEAD, exists=False)


class Nova:
    """Nova, whose zones are listed at most once."""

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

    def has_zone(self, zone: Optional[str]) -> bool:
        try:
            return zone in self.availability
        except model.PlanError:
            return False

    def servers(self, ids: Collection[str]) -> dict[str, Server]:
        """Return the state of each server, in a few calls for all.

        A listing skips the servers of a cell that is down, so only an answer
        about the server itself shows that one is gone. After any error the
        rest are in doubt, which counts as well.
        """
        found = dict.fromkeys(ids, Server())
        try:
            listed = {}
            if len(ids) > _MOST_ASKED_SINGLY:
                pages = self._group.client('nova').servers.list(limit=-1)
                listed = {server.id: server for server in pages}
            for server_id in sorted(ids, key=lambda i: i not in listed):
                server = listed.get(server_id) or self._get(server_id)
                found[server_id] = (_GONE if server is None
                                    else _state(server.to_dict()))
        except Exception as error:
            LOG.warning('%s: no clear answer from Nova: %r', self._group,
                        error)
        return found

    def delete(self, ids: Collection[str]) -> Iterator[None]:
        """A task that deletes servers, and waits until they are gone."""
        for server_id in ids:
            with self._group.client_plugin('nova').ignore_not_found:
                self._group.client('nova').servers.delete(server_id)
        for server_id in ids:
            # This also ends a soft delete, and raises if Nova gives up.
            while not self._group.client_plugin(
                    'nova').check_delete_server_complete(server_id):
                yield

    def _get(self, server_id: str) -> Any:
        with self._group.client_plugin('nova').ignore_not_found:
            return self._group.client('nova').servers.get(server_id)
        return None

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


def _state(shown: Mapping[str, Any]) -> Server:
    # Some clouds add a detail in brackets.
    status = str(shown.get('status')).partition('(')[0]
    if status == 'DELETED':
        return _GONE
    if status == 'UNKNOWN':
        # Its cell is down, and the zone shown may be the word UNKNOWN too.
        return Server()
    health = model.Health.HEALTHY
    if status in _STOPPED:
        health = model.Health.STOPPED
    elif status == 'ERROR' and not shown.get('OS-EXT-STS:task_state'):
        # With a task, someone is already rebooting, rebuilding or moving it.
        health = model.Health.DEAD
    return Server(health, shown.get('OS-EXT-AZ:availability_zone') or None)


def _real_zone(asked: request.Request, zone: str) -> Optional[str]:
    return _checked(asked.spec.real_zone(asked.start_index, zone))


def _checked(zone: Any) -> Optional[str]:
    """Return a zone if Nova checks it, which it does not in ZONE:HOST."""
    return zone if isinstance(zone, str) and zone and ':' not in zone else None
