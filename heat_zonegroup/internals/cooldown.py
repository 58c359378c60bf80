"""Heat's cooldown rules for scaling, kept in a group's resource data."""

import json
from typing import Any, Optional

from heat.engine import resource
from heat.scaling import cooldown

_KEY = 'cooldown'


class Cooldown(cooldown.CooldownMixin):
    """Stands in for the resource whose metadata Heat's own groups use.

    Writing a group's metadata breaks the lock of an update under way.
    """

    def __init__(self, group: resource.Resource, seconds: Optional[float],
                 ) -> None:
        self._group = group
        self._seconds = seconds
        self.name = group.name

    def is_over(self) -> bool:
        try:
            self._check_scaling_allowed(self._seconds)
        except resource.NoActionRequired:
            return False
        return True

    def begin(self, reason: str) -> None:
        self._finished_scaling(self._seconds, reason)

    def metadata_get(self) -> dict[str, Any]:
        # The lease says who is scaling, and outlives no engine.
        return {**json.loads(self._group.data().get(_KEY, '{}')),
                'scaling_in_progress': False}

    def metadata_set(self, metadata: dict[str, Any]) -> None:
        self._group.data_set(_KEY, json.dumps(metadata))
