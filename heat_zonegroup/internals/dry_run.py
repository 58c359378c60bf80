"""Make Heat's dry run of an update report what a group would really do.

Heat compares each live stack with a draft, resource by resource. It takes any
change of type for a replacement and every template member for updated, and it
cannot foresee the group's repairs.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple, Optional

from heat.common.context import RequestContext
from heat.engine import resource, stack, update

from ..planning import standing
from . import fixes, type_change

UNCHANGED, UPDATED, REPLACED = 'unchanged', 'updated', 'replaced'

# Attributes of Heat's objects, where a second copy of the plugin sees them.
_VERDICTS = '_zoned_group_verdicts'
_CHECKS = '_zoned_group_checks'


class Verdict(NamedTuple):
    """What a plan does to one member. Without one, it is left alone."""

    # The dry run shows it as the member's status reason.
    reason: str
    # With None, Heat's own comparison decides.
    outcome: Optional[str] = None


class _Part(dict[str, resource.Resource]):
    """Some of a stack's resources, as much like a stack as Heat needs."""

    @property
    def resources(self) -> '_Part':
        return self


def mend() -> None:
    fixes.wrap(update.StackUpdate, 'preview', _knowing_zoned_groups,
               'a dry run would misreport a zoned group')


def note(draft: stack.Stack, verdicts: Mapping[str, Verdict]) -> None:
    setattr(draft, _VERDICTS, verdicts)
    _give_reasons(draft, verdicts)


def note_writes(context: RequestContext, excused: Iterable[int],
                condemned: Iterable[int]) -> None:
    """Note the records whose last check the group would clear, or fail."""
    setattr(context, _CHECKS, {
        **getattr(context, _CHECKS, {}),
        **dict.fromkeys(excused, standing.COMPLETE),
        **dict.fromkeys(condemned, standing.FAILED)})


def outcome(live: resource.Resource, draft: resource.Resource) -> str:
    """Return what a dry run says of one resource."""
    changes = update.StackUpdate(_Part({live.name: live}),
                                 _Part({live.name: draft}), None).preview()
    return str(next(word for word, names in changes.items() if names))


def _knowing_zoned_groups(preview: Callable[..., Any]) -> Callable[..., Any]:

    def compare(self: update.StackUpdate) -> dict[str, list[str]]:
        live, draft = self.existing_stack, self.new_stack
        settled = _outcomes_of_members(live, draft)
        for name in _in_both(live, draft):
            old, new = live[name], draft[name]
            if status := getattr(old.context, _CHECKS, {}).get(old.id):
                old.action, old.status = old.CHECK, status
            # Compared with itself, one that is marked unhealthy is replaced.
            if (type_change.is_in_place(old, new)
                    and outcome(old, old) != REPLACED):
                if _is_zoned(old):
                    old.preview_way_back(new)
                settled[name] = UPDATED
            elif _is_zoned(old) and _is_zoned(new):
                # Heat lists the group's attributes, which need the same read.
                old.counterpart = new.counterpart

        changes: dict[str, list[str]] = preview(
            update.StackUpdate(_without(live, settled),
                               _without(draft, settled), None)
            if settled else self)
        for name, word in settled.items():
            changes[word].append(name)
        for name in changes[REPLACED]:
            if _is_zoned(draft[name]):
                draft[name].preview_afresh()
        return changes

    return compare


def _is_zoned(part: resource.Resource) -> bool:
    return hasattr(part, 'is_zoned_group')


def _without(whole: stack.Stack, names: Collection[str]) -> _Part:
    return _Part({name: part for name, part in whole.items()
                  if name not in names})


def _outcomes_of_members(live: stack.Stack, draft: stack.Stack,
                         ) -> dict[str, str]:
    """Return the outcomes that a plan has settled, if this is a group."""
    verdicts = getattr(draft, _VERDICTS, None)
    if verdicts is None:
        return {}
    _give_reasons(live, verdicts)
    untouched = Verdict('', UNCHANGED)
    return {name: word for name in _in_both(live, draft)
            if (word := verdicts.get(name, untouched).outcome)}


def _give_reasons(members: stack.Stack, verdicts: Mapping[str, Verdict],
                  ) -> None:
    for name in members.resources.keys() & verdicts.keys():
        members[name].status_reason = verdicts[name].reason


def _in_both(live: stack.Stack, draft: stack.Stack) -> set[str]:
    return set(live.resources).intersection(draft.resources)
