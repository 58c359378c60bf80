"""Give a dry run the values that get_resource and get_attr will have.

In Heat's drafts the one gives a name and the other null, so every member that
uses either would seem to change. Here a resource that stays gives its real ID,
and one that does not change at all gives its attributes too.
"""

from collections.abc import Collection, Iterable
import functools
from typing import Any, NamedTuple

from heat.engine import node_data, resource, stack, stk_defn

from ..internals import base, drafts, dry_run
from . import properties, surroundings


class Informed(NamedTuple):
    """A resource in a draft, and what that draft still cannot know."""

    part: Any
    doubts: properties.Doubts
    # The stacks above it, to which Heat holds only weak references.
    stacks: tuple[stack.Stack, ...]


def informed(part: resource.Resource) -> Informed:
    """Return a resource, drafted anew if its stack's parameters were off."""
    draft, above = part.stack, ()
    unknown_parameters: frozenset[str] = frozenset()
    holder = drafts.holder_of(draft)
    # A zoned group has already put the values into its members.
    if holder is not None and not isinstance(holder, base.GroupBase):
        known = informed(holder)
        if known.part is not holder or holder.t.required_resource_names():
            anew = known.part.get_nested_parameters_stack()
            draft = anew if part.name in anew.resources else draft
        unknown_parameters = known.doubts.among(known.part.properties.data)
        above = known.stacks
    part = draft[part.name]
    unchanged = fill_in(draft, [part])
    return Informed(part, properties.Doubts(unchanged, unknown_parameters),
                    (*above, draft))


def fill_in(draft: stack.Stack, readers: Iterable[resource.Resource],
            ) -> Collection[str]:
    """Fill in what some resources refer to, and return the unchanged."""
    wanted = {name for reader in readers
              for name in reader.t.required_resource_names()}
    stack_id = wanted and drafts.live_stack_id(draft)
    if not stack_id:
        return ()
    live = stack.Stack.load(draft.context, stack_id)
    unchanged: set[str] = set()

    @functools.cache
    def fill(name: str) -> None:
        if name not in live.resources or name not in draft.resources:
            return
        old, new = live[name], draft[name]
        for needed in new.t.required_resource_names():
            fill(needed)
        outcome = dry_run.outcome(old, new)
        if outcome == dry_run.REPLACED or old.action == old.INIT:
            return
        if outcome == dry_run.UNCHANGED or _keeps_its_revision(old, new):
            unchanged.add(name)
            data = old.node_data(draft.defn, for_outputs=True)
        else:
            data = node_data.NodeData.from_dict({
                **new.node_data(for_outputs=True).as_dict(),
                'reference_id': old.FnGetRefId()})
        stk_defn.update_resource_data(draft.defn, name, data)

    for name in wanted:
        fill(name)
    return unchanged


def _keeps_its_revision(old: resource.Resource, new: resource.Resource,
                        ) -> bool:
    """See past Heat's word, which is "updated" for every template or group."""
    before, after = (
        surroundings.Surroundings(
            side.stack.t.files, side.stack.env.env_as_dict(),
        ).revision(side.name, side.frozen_definition().render_hot()).content
        for side in (old, new))
    return bool(before == after and old.status == old.COMPLETE
                and old.current_template_id == old.stack.t.id)
