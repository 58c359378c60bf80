"""The parts of novaclient that a group uses, answered from the simulator."""

import time
import types
from typing import Any, Optional

from heat.common import exception
from keystoneauth1 import exceptions as connection_errors
from novaclient import exceptions
from novaclient.v2 import servers

from tools.sandbox import simulator

# The default of Nova's max_limit.
PAGE_SIZE = 1000
_SHORT_PAGE_SIZE = 2
_ZONE = 'OS-EXT-AZ:availability_zone'


class Client:

    def __init__(self, cloud: simulator.Cloud) -> None:
        self.availability_zones = _Zones(cloud)
        self.servers = _Servers(cloud)


class _Zones:

    def __init__(self, cloud: simulator.Cloud) -> None:
        self._cloud = cloud

    def list(self, detailed: bool = True) -> list[Any]:
        if detailed:
            raise exception.Forbidden(action='list zones in detail')
        self._cloud.count_listing()
        zones = self._cloud.zones()
        if not zones:
            raise ConnectionError('Nova is not answering (simulated).')
        return [types.SimpleNamespace(
            zoneName=zone,
            zoneState={'available': state != simulator.DISABLED})
            for zone, state in zones.items()]


class _Servers:

    def __init__(self, cloud: simulator.Cloud) -> None:
        self._cloud = cloud

    def get(self, server_id: str) -> Any:
        self._request('get')
        condition = self._existing(server_id)
        if condition.status != 'UNKNOWN':
            return _view(server_id, condition)
        # Without its cell, Nova knows only the zone that was asked for.
        thing = self._cloud.get(server_id)
        return _view(server_id, condition,
                     **{_ZONE: (thing and thing.zone) or 'UNKNOWN'})

    def list(self, limit: Optional[int] = None) -> list[Any]:
        """Return a page, or with a limit of -1 ask until one is empty."""
        self._request('list')
        fault = self._cloud.nova_fault()
        if fault == simulator.LISTS_NOTHING:
            return []
        size = (_SHORT_PAGE_SIZE if fault == simulator.SHORT_PAGES
                else PAGE_SIZE)
        found = [_view(*each)
                 for each in self._cloud.server_conditions().items()]
        if limit != -1:
            return found[:min(limit or size, size)]
        for _ in range(0, len(found), size):
            self._request('list')
        return found

    def delete(self, server_id: str) -> None:
        if not self._cloud.soft_deletes():
            self.force_delete(server_id)
            return
        self._request_deletion(server_id)
        self._cloud.set_status(server_id, 'SOFT_DELETED')

    def force_delete(self, server_id: str) -> None:
        self._request_deletion(server_id)
        self._cloud.delete(server_id)

    def _request_deletion(self, server_id: str) -> None:
        self._request('delete')
        self._existing(server_id)
        if self._cloud.is_locked(server_id):
            raise exceptions.Conflict(409, f'Instance {server_id} is locked')

    def _existing(self, server_id: str) -> simulator.Condition:
        condition = self._cloud.condition(server_id)
        if condition is None or condition.status == 'DELETED':
            raise exceptions.NotFound(
                404, f'Instance {server_id} could not be found.')
        return condition

    def _request(self, method: str) -> None:
        self._cloud.count_server_call(method)
        while (fault := self._cloud.nova_fault()) == simulator.HANGS:
            time.sleep(.05)
        if fault == simulator.TIMES_OUT:
            raise connection_errors.ConnectTimeout('Timed out (simulated).')
        if fault == simulator.FAILS:
            raise exceptions.ClientException(500, 'API error (simulated).')


def _view(server_id: str, condition: simulator.Condition, **more: Any) -> Any:
    shown = {'id': server_id, 'status': condition.status, **more}
    if condition.status != 'UNKNOWN':
        shown.update({_ZONE: condition.zone,
                      'OS-EXT-STS:task_state': condition.task_state})
    return servers.Server(None, shown, loaded=True)
