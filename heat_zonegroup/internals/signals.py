"""Let a scaling policy find a zoned group whose last action has failed.

A policy looks its group up among the resources that are in a good state, so
one failed check or update would switch scaling off without a word.
"""

from collections.abc import Callable
from typing import Any

from heat.engine import stack

from . import fixes


def reach_failed_groups() -> None:
    fixes.wrap(stack.Stack, 'resource_by_refid', _finding_failed_groups,
               'a policy could not reach a zoned group that has failed')


def _finding_failed_groups(by_refid: Callable[..., Any]) -> Callable[..., Any]:

    def find(self: stack.Stack, refid: str) -> Any:
        found = by_refid(self, refid)
        if found is not None:
            return found
        return next((group for group in self.values()
                     if hasattr(group, 'is_zoned_group')
                     and group.resource_id
                     and refid in (group.resource_id, group.name)), None)

    return find
