"""Keep a server or a volume whose zone goes from unset to blank, or back.

Nova and Cinder are given no zone either way, but Heat sees a change that it
can only make by replacement. That befalls every member whose template gains a
zone parameter, which is how an existing group learns of zones.
"""

from collections.abc import Callable
from typing import Any

from heat.engine import function, properties, resource
from heat.engine.resources.openstack.cinder import volume
from heat.engine.resources.openstack.nova import server

from . import records, volumes

_ZONE = 'availability_zone'
_UNSET = object()


def taking_blank_for_unset(compare: Callable[..., Any]) -> Callable[..., Any]:

    def differences(self: resource.Resource, after: properties.Properties,
                    before: properties.Properties) -> Any:
        if (isinstance(self, (server.Server, volume.CinderVolume))
                and {_given(before), _given(after)} == {_UNSET, ''}
                # Elsewhere, a dry run's blank may stand for an unknown zone.
                and (self.stack.in_convergence_check
                     or records.enclosing_group(self))):
            before = volumes.with_zone_of(after, before)
        return compare(self, after, before)

    return differences


def _given(values: properties.Properties) -> Any:
    zone = function.resolve(values.data.get(_ZONE, _UNSET))
    return zone if zone in (_UNSET, '') else None
