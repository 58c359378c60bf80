"""Give a dry run the values that get_resource and get_attr will have.

In Heat's drafts the one gives a name and the other null, so every member that
uses either would seem to change. Here a resource that stays gives its real ID,
and one that does not change at all gives its attributes too.
"""

from collections.abc import Iterable
import functools
from typing import Any, NamedTuple

from heat.engine import node_data, resource, stack, stk_defn
from heat.engine.resources import template_resource

from ..internals import base, drafts, dry_run, records
from ..planning import model
from . import properties, surroundings

# With any of these, an update can change what the template leaves as it is.
_CHANGE_UNASKED = 'auto_repair', 'discover_zones', 'REPLACE_ALWAYS'


class Informed(NamedTuple):
    """A resource in a draft, and what that draft still cannot know."""

    part: Any
    doubts: properties.Doubts
    # The stacks above it, to which Heat holds only weak references.
    stacks: tuple[stack.Stack, ...]


def informed(part: resource.Resource) -> Informed:
    """Return a resource, drafted anew if its stack's parameters were off."""
    draft, above, outer = part.stack, (), properties.Doubts()
    unknown: frozenset[str] = frozenset()
    holder = drafts.holder_of(draft)
    # A zoned group has already put the values into its members.
    if holder is not None and not isinstance(holder, base.GroupBase):
        known = informed(holder)
        if known.part is not holder or holder.t.required_resource_names():
            anew = drafts.inside(known.part)
            draft = anew if anew and part.name in anew.resources else draft
        above, outer = known.stacks, known.doubts
        given = known.part.properties.data
        unknown = outer.among(given)
        if isinstance(drafts.holder_of(holder.stack), base.GroupBase):
            # A zoned group passes null for what it does not know.
            unknown |= {key for key in given if given[key] is None}
    part = draft[part.name]
    takes_parameters = isinstance(holder, template_resource.TemplateResource)
    doubts = fill_in(draft, [part])._replace(
        unknown_parameters=unknown,
        is_blind=outer.is_blind or bool(unknown and not takes_parameters))
    return Informed(part, doubts, (*above, draft))


def fill_in(draft: stack.Stack, readers: Iterable[resource.Resource],
            ) -> properties.Doubts:
    """Fill in what some resources refer to, as far as it can be known."""
    wanted = {name for reader in readers
              for name in reader.t.required_resource_names()}
    stack_id = wanted and drafts.live_stack_id(draft)
    if not stack_id:
        return properties.Doubts()
    live = stack.Stack.load(draft.context, stack_id)
    unchanged: set[str] = set()
    unknown_ids: set[str] = set()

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
        if outcome == dry_run.UNCHANGED or _stays_inside(old, new):
            unchanged.add(name)
            data = old.node_data(draft.defn, for_outputs=True)
        else:
            if _mentions(new, 'OS::stack_id'):
                unknown_ids.add(name)
            data = node_data.NodeData.from_dict({
                **new.node_data(for_outputs=True).as_dict(),
                'reference_id': old.FnGetRefId()})
        stk_defn.update_resource_data(draft.defn, name, data)

    for name in wanted:
        fill(name)
    return properties.Doubts(unchanged, unknown_ids)


def _stays_inside(old: resource.Resource, new: resource.Resource) -> bool:
    """See past Heat's word, which is "updated" for every template or group."""
    before, after = (
        _around(side).revision(side.name, _definition(side)).content
        for side in (old, new))
    return bool(
        before == after and old.status == old.COMPLETE
        and old.current_template_id == old.stack.t.id
        and not _mentions(new, *_CHANGE_UNASKED)
        and not records.unfinished_resources(
            [old.resource_id, *records.inner_stacks(old.resource_id)]))


def _mentions(part: resource.Resource, *words: str) -> bool:
    around, definition = _around(part), _definition(part)
    return any(around.mentions(word, definition) for word in words)


def _around(part: resource.Resource) -> surroundings.Surroundings:
    return surroundings.Surroundings(part.stack.t.files,
                                     part.stack.env.env_as_dict())


def _definition(part: resource.Resource) -> model.Definition:
    return dict(part.frozen_definition().render_hot())
