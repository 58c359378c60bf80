"""Put a server or port back on the network when its replacement is given up.

Before it builds a replacement, Heat takes a server's ports and a port's
addresses. It gives them back only in a stack whose own action is a rollback.
A nested stack's never is, and nor is that of an update to the old template.
"""

from collections.abc import Callable
import contextlib
from typing import Any, Optional

from heat.common import exception
from heat.engine import resource
from heat.engine.resources.openstack.neutron import port as neutron_port
from heat.engine.resources.openstack.nova import server as nova_server
from heat.objects import resource as db
import tenacity

_PATIENCE_SECONDS = 300


def reconnecting_what_is_kept(update_convergence: Callable[..., None],
                              ) -> Callable[..., None]:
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
    replacement = None
    with contextlib.suppress(exception.NotFound):
        replacement = db.Resource.get_obj(kept.context, replacement_id)
    try:
        if isinstance(kept, nova_server.Server):
            _return_ports(kept,
                          replacement and replacement.physical_resource_id)
        elif replacement:
            _return_addresses(kept, replacement_id)
    except Exception as error:
        # Stored, so that the next update tries again.
        db.Resource.update_by_id(kept.context, kept.id,
                                 {'replaced_by': replacement_id})
        raise exception.ResourceFailure(error, kept, kept.UPDATE) from error


def _return_addresses(port: neutron_port.Port, replacement_id: int) -> None:
    port.replaced_by = replacement_id
    try:
        port.restore_prev_rsrc(convergence=True)
    finally:
        port.replaced_by = None


def _return_ports(server: nova_server.Server, rival: Optional[str]) -> None:
    """Do what Heat's rollback does, which fails if any port is gone."""
    port_ids = [port['id'] for port in server.get_all_ports(server)]
    if not (port_ids and _can_take_ports(server)):
        return
    nova = server.client_plugin()
    holders = {port['id']: port['device_id'] for port in server.client(
        'neutron').list_ports(id=port_ids)['ports']}
    for port_id in filter(holders.__contains__, port_ids):
        if rival and holders[port_id] == rival:
            _take_port(server, rival, port_id)
        if holders[port_id] != server.resource_id:
            nova.interface_attach(server.resource_id, port_id)
            nova.check_interface_attach(server.resource_id, port_id)
    if holders.keys() != set(port_ids):
        _renew_novas_ports(server)


@tenacity.retry(retry=tenacity.retry_if_exception_type(exception.Error),
                wait=tenacity.wait_fixed(1), reraise=True,
                stop=tenacity.stop_after_delay(_PATIENCE_SECONDS))
def _take_port(server: nova_server.Server, rival: str, port_id: str) -> None:
    """Get a port from a successor, which Heat may be deleting meanwhile."""
    nova = server.client_plugin()
    holder = server.client('neutron').show_port(port_id)['port']['device_id']
    is_busy = False
    with nova.ignore_conflict_and_not_found:
        # A delete under way would unbind the port again, whoever had it then.
        is_busy = bool(getattr(server.client().servers.get(rival),
                               'OS-EXT-STS:task_state', None))
        if holder == rival and not is_busy:
            nova.interface_detach(rival, port_id)
    if holder == rival or is_busy:
        raise exception.Error(f'Server {rival} still has port {port_id}.')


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
