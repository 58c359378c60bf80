"""Make Heat's dry run of an update report what a plan would do.

Heat compares the live nested stack with a draft, member by member, and takes
every template member for updated. The plan is made on the draft's side, so it
reaches the live side through the request's context, which the two share.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from heat.common.context import RequestContext
from heat.engine import resource, stack


class Verdict(NamedTuple):
    """What a plan does to one member. Without one, it is left alone."""

    # The dry run shows it as the member's status reason.
    reason: str
    # Heat cannot foresee that the group will mark it for replacement.
    is_replaced: bool = False


class _Verdicts:
    def __init__(self) -> None:
        self.by_stack: dict[str, Mapping[str, Verdict]] = {}


def note(context: RequestContext, nested_id: str,
         verdicts: Mapping[str, Verdict]) -> None:
    context.cache(_Verdicts).by_stack[nested_id] = verdicts


def apply(live: stack.Stack) -> None:
    """Have the members of a live stack give the noted verdicts, if any."""
    verdicts = live.context.cache(_Verdicts).by_stack.pop(live.id, None)
    if verdicts is None:
        return
    for name, member in live.items():
        if name not in verdicts:
            member.preview_update = _unchanged
            continue
        member.status_reason = verdicts[name].reason
        if verdicts[name].is_replaced:
            member.preview_update = _replaced


def _unchanged(*args: Any) -> bool:
    return False


def _replaced(*args: Any) -> bool:
    raise resource.UpdateReplace
