"""Put a server or port back on the network when its replacement is given up.

Before it builds a replacement, Heat takes a server's ports and a port's
addresses. It gives them back only in a stack whose own action is a rollback.
A nested stack's never is, and nor is that of an update to the old template.
"""

from collections.abc import Callable
import contextlib
import time
from typing import Any, Optional

from heat.common import exception
from heat.engine import resource
from heat.engine.resources.openstack.neutron import port as neutron_port
from heat.engine.resources.openstack.nova import server as nova_server
from heat.objects import resource as db

_Function = Callable[..., Any]


def reconnecting_what_is_kept(update_convergence: _Function) -> _Function:
    """Reconnect a resource that an update has decided not to replace."""

    def update(self: resource.Resource, template_id: int, new_requires: Any,
               engine_id: str, *args: Any, **kwargs: Any) -> None:
        given_up = self.replaced_by
        # It raises UpdateReplace if the resource has to go after all.
        update_convergence(self, template_id, new_requires, engine_id, *args,
                           **kwargs)
        if given_up and self.stack.action != self.ROLLBACK and isinstance(
                self, (nova_server.Server, neutron_port.Port)):
            with self.lock(engine_id):
                _reconnect(self, given_up)

    return update


def _reconnect(kept: resource.Resource, replacement_id: int) -> None:
    kept.replaced_by = replacement_id
    try:
        if isinstance(kept, nova_server.Server):
            _return_ports(kept)
        elif _replacement_of(kept):
            kept.restore_prev_rsrc(convergence=True)
    except Exception as error:
        # Stored, so that the next update tries again.
        db.Resource.update_by_id(kept.context, kept.id,
                                 {'replaced_by': replacement_id})
        raise exception.ResourceFailure(error, kept, kept.UPDATE) from error
    finally:
        kept.replaced_by = None


def _replacement_of(kept: resource.Resource) -> Optional[db.Resource]:
    with contextlib.suppress(exception.NotFound):
        return db.Resource.get_obj(kept.context, kept.replaced_by)
    return None


def _return_ports(server: nova_server.Server) -> None:
    """Do what Heat's rollback does, which fails if any port is gone."""
    port_ids = [port['id'] for port in server.get_all_ports(server)]
    if not (port_ids and _can_take_ports(server)):
        return
    nova, replacement = server.client_plugin(), _replacement_of(server)
    rival = replacement and replacement.physical_resource_id
    holders = {port['id']: port['device_id'] for port in server.client(
        'neutron').list_ports(id=port_ids)['ports']}
    for port_id in filter(holders.__contains__, port_ids):
        if rival and holders[port_id] == rival:
            # Nova takes no port from a server that it is still building.
            while nova.get_status(nova.get_server(rival)) == 'BUILD':
                time.sleep(1)
            nova.interface_detach(rival, port_id)
            nova.check_interface_detach(rival, port_id)
        if holders[port_id] != server.resource_id:
            nova.interface_attach(server.resource_id, port_id)
            nova.check_interface_attach(server.resource_id, port_id)
    if holders.keys() != set(port_ids):
        _renew_novas_ports(server)


def _can_take_ports(server: nova_server.Server) -> bool:
    nova = server.client_plugin()
    with contextlib.suppress(exception.EntityNotFound):
        return nova.get_status(nova.get_server(server.resource_id)) in (
            'ACTIVE', 'PAUSED', 'SHUTOFF')
    return False


def _renew_novas_ports(server: nova_server.Server) -> None:
    """Replace the ports that Nova made, and so deleted as it detached them."""
    nova, given = server.client_plugin(), server.properties[server.NETWORKS]
    networks = [network for network in given or () if not any(map(
        network.get, (server.NETWORK_PORT, server.NETWORK_SUBNET,
                      server.NETWORK_PORT_EXTRA)))]
    if given and not networks:
        return
    _, wanted = server.calculate_networks(
        [], networks, [], server.properties[server.SECURITY_GROUPS])
    connected = {interface.net_id for interface
                 in nova.get_server(server.resource_id).interface_list()}
    for arguments in wanted:
        if arguments['net_id'] not in connected:
            nova.interface_attach(server.resource_id, **arguments)
    server.store_external_ports()
