"""Stop Heat from deleting a member's volume for the sake of another zone.

The group refuses that beforehand wherever it can know the new zone. One that
comes from an attribute inside the member is known only when Heat gets there.
"""

from collections.abc import Callable
from typing import Any

from heat.common import exception
from heat.engine import function, properties, resource
from heat.engine.resources import volume_base
from heat.engine.resources.openstack.nova import server

from . import nested_template, records, volumes


class WouldLoseData(exception.ResourceActionRestricted):
    """Heat fails the update for this, and leaves the resource as it is."""

    msg_fmt = ('This update gives resource %(name)s another '
               'availability_zone, which would delete its volume. '
               + volumes.HOW_TO_GO_ON)


def sparing_volumes(needs_update: Callable[..., bool]) -> Callable[..., bool]:

    def check(self: resource.Resource, after: Any, before: Any,
              after_props: properties.Properties,
              before_props: properties.Properties, *args: Any, **kwargs: Any,
              ) -> bool:
        is_needed = needs_update(self, after, before, after_props,
                                 before_props, *args, **kwargs)
        if (is_needed and self.stack.in_convergence_check
                and isinstance(self, (volume_base.BaseVolume, server.Server))
                # One that was never made holds nothing.
                and self.state != (self.CREATE, self.FAILED)
                and volumes.loses_data(self, before_props.data)
                and _is_replaced_for_its_zone(self, after_props, before_props)
                and _is_guarded(self)):
            raise WouldLoseData(name=self.name)
        return is_needed

    return check


def _is_replaced_for_its_zone(part: resource.Resource,
                              after: properties.Properties,
                              before: properties.Properties) -> bool:
    held = volumes.zone_in(before.data)
    if held == volumes.zone_in(function.resolve(after.data)):
        return False
    if held is not None:
        return True
    # The group gives a first zone to what another property replaces anyway.
    try:
        part.update_template_diff_properties(
            after, volumes.with_zone_of(after, before))
    except (resource.UpdateReplace, exception.NotSupported, ValueError):
        # Heat reports the last two itself, and replaces nothing.
        return False
    return True


def _is_guarded(part: resource.Resource) -> bool:
    found = records.enclosing_group(part)
    return found is not None and not nested_template.is_expendable(*found)
