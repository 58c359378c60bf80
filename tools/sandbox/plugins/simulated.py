"""Simulated servers, volumes and ports, loaded only by the sandbox.

Each subclasses the real resource, and so has its properties and its rules
for replacement, but builds nothing outside the simulator's ledger. Building
takes the boot_seconds in its metadata or value_specs. A server fails in a
zone that is not up, and if its image is named "broken". Any name of a flavor,
image or network is valid unless it starts with "missing".
"""

import pathlib
import time
from typing import Any, Optional
import uuid

from heat.common import exception
from heat.engine import constraints, resource, support
from heat.engine.clients.os import nova
from heat.engine.resources.openstack.cinder import volume
from heat.engine.resources.openstack.neutron import port
from heat.engine.resources.openstack.nova import server
from keystoneauth1 import exceptions as keystone_errors
from oslo_config import cfg
from oslo_utils import uuidutils

from tools.sandbox import guest, nova_client, simulator

CLOUD = simulator.Cloud(pathlib.Path(cfg.CONF.config_file[0]).parent)
NOVA = nova_client.Client(CLOUD)


class _Simulated(resource.Resource):
    kind: str
    support_status = support.SupportStatus(
        message='Simulated by the sandbox. Nothing real is built.')
    default_client_name = None
    required_service_extension = None

    # These go past the real resource, which would call its service.
    validate = resource.Resource.validate
    translation_rules = resource.Resource.translation_rules
    add_dependencies = resource.Resource.add_dependencies
    get_reference_id = resource.Resource.get_reference_id
    get_attribute = resource.Resource.get_attribute
    prepare_for_replace = resource.Resource.prepare_for_replace
    restore_prev_rsrc = resource.Resource.restore_prev_rsrc
    check_suspend_complete = check_resume_complete = None
    handle_snapshot = check_snapshot_complete = handle_restore = None
    handle_delete_snapshot = check_delete_snapshot_complete = None
    check_delete_complete = None

    def _is_broken(self, properties: dict[str, Any]) -> bool:
        return False

    @staticmethod
    def _seconds(properties: dict[str, Any]) -> float:
        extras = properties.get('metadata') or properties.get('value_specs')
        return float((extras or {}).get('boot_seconds', 0))

    def handle_create(self) -> float:
        values = _given(self.properties)
        seconds = self._seconds(values)
        # Heat learns the ID first, so that killing the engine orphans nothing.
        self.resource_id_set(str(uuid.uuid4()))
        CLOUD.create(self.resource_id, self.kind, self.root_stack_id,
                     f'{self.stack.id}/{self.name}', values,
                     self._is_broken(values), seconds)
        return time.time() + seconds

    def handle_update(self, json_snippet: Any, tmpl_diff: Any, prop_diff: Any,
                      ) -> float:
        values = _given(json_snippet.properties(self.properties_schema))
        return CLOUD.update(self.resource_id, values, self._is_broken(values),
                            self._seconds(values))

    def check_create_complete(self, ready: float) -> bool:
        if time.time() < ready:
            return False
        if self.needs_replace_failed():
            raise exception.ResourceInError(
                resource_status='ERROR',
                status_reason='No valid host was found (simulated).')
        return True

    check_update_complete = check_create_complete

    def handle_check(self) -> None:
        self._verify_check_conditions([
            {'attr': 'status', 'expected': 'ACTIVE',
             'current': self._status()}])

    def _status(self) -> str:
        condition = CLOUD.condition(self.resource_id)
        if condition is None:
            raise exception.EntityNotFound(entity=self.kind,
                                           name=self.resource_id)
        return condition.status

    def handle_suspend(self) -> None:
        """Only a server has anything to suspend."""

    def handle_resume(self) -> None:
        """Only a server has anything to resume."""

    def handle_delete(self) -> None:
        if CLOUD.is_locked(self.resource_id):
            raise exception.Error(f'The {self.kind} is locked (simulated).')
        CLOUD.delete(self.resource_id)

    def needs_replace_failed(self) -> bool:
        condition = CLOUD.condition(self.resource_id)
        return condition is None or condition.status in (
            'ERROR', 'DELETED', 'SOFT_DELETED')

    def get_live_state(self, resource_properties: Any) -> dict[str, Any]:
        return {}

    def _show_resource(self) -> Optional[dict[str, Any]]:
        thing = CLOUD.get(self.resource_id)
        return {'id': thing.id, **thing.properties} if thing else None

    def _resolve_attribute(self, name: str) -> Any:
        return (self._show_resource() or {}).get(name)


def _given(properties: Any) -> dict[str, Any]:
    return {key: properties[key] for key in properties.data}


class Server(_Simulated, server.Server):
    """A SIMULATED OS::Nova::Server."""

    kind = 'server'

    def validate(self) -> None:
        """Run those of the real checks that need no cloud."""
        super().validate()
        self._validate_block_device_mapping()
        for network in self.properties[self.NETWORKS] or ():
            self._validate_network(network)

    def check_create_complete(self, ready: float) -> bool:
        is_up = super().check_create_complete(ready)
        user_data = self.properties[self.USER_DATA]
        if is_up and user_data and (thing := CLOUD.get(self.resource_id)):
            if uuidutils.is_uuid_like(user_data):
                user_data = self.get_software_config(user_data)
            guest.boot(thing, user_data,
                       self.client_plugin('heat').get_heat_url())
        return is_up

    def handle_create(self) -> float:
        zone = self.properties[self.AVAILABILITY_ZONE]
        # Nova does not check the zone in ZONE:HOST.
        if (zone and ':' not in zone
                and CLOUD.zones().get(zone) in (None, simulator.DISABLED)):
            raise exception.Error('The requested availability zone is not '
                                  'available (simulated).')
        return super().handle_create()

    def handle_suspend(self) -> None:
        self._change_status('ACTIVE', 'SUSPENDED')

    def handle_resume(self) -> None:
        self._change_status('SUSPENDED', 'ACTIVE')

    def _change_status(self, old: str, new: str) -> None:
        if (status := self._status()) not in (old, new):
            raise exception.Error(f'The server is {status} (simulated).')
        CLOUD.set_status(self.resource_id, new)

    def _status(self) -> str:
        return str(NOVA.servers.get(self.resource_id).status)

    def _is_broken(self, properties: dict[str, Any]) -> bool:
        zone = properties.get(self.AVAILABILITY_ZONE) or ''
        return (properties.get(self.IMAGE) == 'broken'
                or (self.action == self.CREATE
                    and CLOUD.zones().get(zone) == simulator.FULL))

    def _resolve_attribute(self, name: str) -> Any:
        if name == self.FIRST_ADDRESS and self.resource_id:
            return f'192.0.2.{int(self.resource_id[:2], 16)}'
        return super()._resolve_attribute(name)


class Volume(_Simulated, volume.CinderVolume):
    """A SIMULATED OS::Cinder::Volume."""

    kind = 'volume'

    def _status(self) -> str:
        if (status := super()._status()) == 'UNKNOWN':
            raise keystone_errors.EndpointNotFound(
                'public endpoint for volumev3 service not found')
        return status


class VolumeAttachment(_Simulated, volume.CinderVolumeAttachment):
    """A SIMULATED OS::Cinder::VolumeAttachment."""

    kind = 'attachment'


class Port(_Simulated, port.Port):
    """A SIMULATED OS::Neutron::Port, which refuses an address in use."""

    kind = 'port'

    def handle_create(self) -> float:
        for other in CLOUD.existing(self.root_stack_id, self.kind):
            if any(fixed['ip_address']
                   and fixed in (other.properties.get(self.FIXED_IPS) or ())
                   for fixed in self.properties[self.FIXED_IPS] or ()):
                raise exception.Error('IP address in use (simulated).')
        return super().handle_create()


class _Exists(constraints.BaseCustomConstraint):

    def validate(self, value: Any, context: Any) -> bool:
        return not str(value).startswith('missing')


def resource_mapping() -> dict[str, type]:
    nova.NovaClientPlugin.client = lambda self, version=None: NOVA
    return {'OS::Nova::Server': Server,
            'OS::Cinder::Volume': Volume,
            'OS::Cinder::VolumeAttachment': VolumeAttachment,
            'OS::Neutron::Port': Port}


def constraint_mapping() -> dict[str, type]:
    return dict.fromkeys((
        'cinder.volume', 'cinder.vtype', 'glance.image', 'neutron.network',
        'neutron.port', 'neutron.subnet', 'nova.flavor', 'nova.keypair',
        'nova.server'), _Exists)
