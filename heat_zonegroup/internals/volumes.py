"""Tell where a volume or a server stands, and whether data goes with it."""

from collections.abc import Mapping
import copy
from typing import Any, Optional

from heat.engine import properties, resource
from heat.engine.resources import volume_base
from heat.engine.resources.openstack.nova import server

ZONE_KEYS = 'availability_zone', 'AvailabilityZone'
HOW_TO_GO_ON = ('Give it the zone that it has, or a deletion_policy that '
                'keeps its data in an earlier update, or set '
                'discard_volumes_on_move.')


def zone_in(values: Mapping[str, Any]) -> Optional[str]:
    return next((str(values[key]) for key in ZONE_KEYS if values.get(key)),
                None)


def with_zone_of(source: properties.Properties, rest: properties.Properties,
                 ) -> properties.Properties:
    """Return a copy of the rest, with the zone that the source has."""
    result = copy.copy(rest)
    result.data = {
        **{key: rest.data[key] for key in rest.data if key not in ZONE_KEYS},
        **{key: source.data[key] for key in ZONE_KEYS if key in source.data}}
    return result


def loses_data(part: resource.Resource, values: Mapping[str, Any]) -> bool:
    """Return whether Heat would delete data with a volume or a server."""
    policy = part.t.deletion_policy()
    if part.external_id is not None or policy == part.t.RETAIN:
        return False
    if isinstance(part, volume_base.BaseVolume):
        return bool(policy == part.t.DELETE)
    return takes_a_volume_along(values)


def takes_a_volume_along(values: Mapping[str, Any]) -> bool:
    """Return whether deleting a server would delete one of its volumes."""
    mappings = [mapping for key in (server.Server.BLOCK_DEVICE_MAPPING,
                                    server.Server.BLOCK_DEVICE_MAPPING_V2)
                for mapping in values.get(key) or ()
                if isinstance(mapping, Mapping)]
    return any(str(mapping.get('delete_on_termination')).lower() == 'true'
               and not mapping.get('swap_size')
               and not mapping.get('ephemeral_size') for mapping in mappings)
