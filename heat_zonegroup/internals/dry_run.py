"""Make Heat's dry run of an update report what a group would really do.

Heat compares each live stack with a draft, resource by resource. It takes any
change of type for a replacement and every template member for updated, and it
cannot foresee the group's repairs.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Optional

from heat.engine import resource, stack, update

from . import fixes, type_change

UNCHANGED, UPDATED, REPLACED = 'unchanged', 'updated', 'replaced'

# An attribute of the draft, where a second copy of the plugin sees it too.
_VERDICTS = '_zoned_group_verdicts'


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
            if type_change.is_in_place(live[name], draft[name]):
                type_change.prepare_draft(live[name], draft[name])
                settled[name] = UPDATED
            elif hasattr(live[name], 'counterpart'):
                # Heat lists the group's attributes, which need the same read.
                live[name].counterpart = getattr(draft[name], 'counterpart',
                                                 None)
        if not settled:
            return dict(preview(self))

        changes = preview(update.StackUpdate(*(
            _Part({name: part for name, part in side.items()
                   if name not in settled}) for side in (live, draft)), None))
        for name, word in settled.items():
            changes[word].append(name)
        return dict(changes)

    return compare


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
