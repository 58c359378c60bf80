"""What stands in for the resource type on a Heat that cannot run it."""

from collections.abc import Sequence
from typing import Any

from heat.common import exception
from heat.engine import support
from heat.engine.resources import stack_resource


def resource_class(missing: Sequence[str]) -> type:
    """Return a type that refuses any change, but lets a stack be deleted."""
    reason = ('heat-zonegroup does not support this release of Heat, which '
              f'lacks or has changed {", ".join(missing)}. Ask the operator '
              'to upgrade the plugin.')

    class UnsupportedGroup(stack_resource.StackResource):
        properties_schema: dict[str, Any] = {}
        support_status = support.SupportStatus(support.UNSUPPORTED,
                                               message=reason)

        def refuse(self, *args: Any, **kwargs: Any) -> None:
            raise exception.StackValidationFailed(message=reason)

        validate_template = handle_create = handle_update = refuse

    return UnsupportedGroup
