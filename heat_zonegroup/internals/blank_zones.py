"""Keep a server or a volume whose zone goes from unset to blank, or back.

Nova and Cinder are given no zone either way, but Heat sees a change that it
can only make by replacement. That befalls every member whose template gains a
zone parameter, which is how an existing group learns of zones.
"""

from collections.abc import Callable
import copy
from typing import Any

from heat.engine import properties, resource
from heat.engine.resources.openstack.cinder import volume
from heat.engine.resources.openstack.nova import server

_ZONE = 'availability_zone'


def taking_blank_for_unset(compare: Callable[..., Any]) -> Callable[..., Any]:

    def differences(self: resource.Resource, after: properties.Properties,
                    before: properties.Properties) -> Any:
        if isinstance(self, (server.Server, volume.CinderVolume)) and {
                before[_ZONE], after[_ZONE]} == {None, ''}:
            before = copy.copy(before)
            before.data = {key: value for key, value in before.data.items()
                           if key != _ZONE}
            if after[_ZONE] is not None:
                before.data[_ZONE] = after[_ZONE]
        return compare(self, after, before)

    return differences
