"""Create, update, roll back or adopt a group for a stack operation."""

from collections.abc import Mapping
import functools
from typing import Any

from heat.common import exception
from heat.engine import template

from ..internals import hooks, lease, lookup, nested_template
from ..planning import change, model, placement, state
from ..reading import live, properties
from . import checks, executor


def converge(group: hooks.Group) -> executor.Task:
    """A task that brings a group to what its properties ask for."""
    if not group.stack.convergence:
        raise exception.NotSupported(
            feature='A zoned group in a stack of the legacy engine')
    given = properties.at_run_time(group)
    is_overtaken = functools.partial(lookup.is_overtaken, group)

    # No scaling can begin now that the group is in progress, and one that is
    # under way ends when its update of the nested stack does.
    while group.resource_id and (
            yield from lease.is_held(group.context, group.resource_id)):
        group.cancel_members()
    current = yield from executor.read_when_idle(
        group, given.values['zone_property'].strip(), is_overtaken)
    wanted = checks.Proposal(group, given, current)
    work = executor.Operation(group, wanted, group.action, is_overtaken)
    group.mark_settled(False)

    # An update of the root stack is known by its template, which becomes the
    # previous one when that update rolls back.
    root = lookup.root_record(group)
    rolling_back = root.action == group.ROLLBACK and root.prev_raw_template_id
    template_id = (root.prev_raw_template_id if rolling_back
                   else root.raw_template_id)
    undo = state.Undo(f'{root.id}/{template_id}', current.layout)
    if current.undo and current.undo.update == undo.update:
        undo = current.undo

    restore = functools.partial(change.roll_back, before=undo.layout)
    yield from work.run(
        current,
        restore if rolling_back and undo is current.undo else change.decide,
        undo if current.identity else None)
    group.mark_settled(True)


def adopted_template(group: hooks.Group, data: Mapping[str, Any],
                     ) -> template.Template:
    """Return the nested template for exactly the members in adopt data."""
    given = properties.at_run_time(group)
    adopted = live.from_adopt_data(data, given.values['zone_property'])
    layout, definitions = adopted.layout, adopted.definitions
    if layout.members and not definitions:
        # Data written by hand says who the members are, but not where.
        member_recipe = checks.Proposal(group, given,
                                          live.Group()).asked.recipe
        member_recipe.check_covered(layout.members.values())
        members = placement.number_within_zones(
            (m._replace(zone=member_recipe.pin(m.name))
             for m in sorted(layout.members.values())),
            (), member_recipe.start_index)
        layout = model.Layout({m.name: m for m in members},
                              member_recipe.start_index)
        definitions = {m.name: member_recipe.definition(m) for m in members}
    return nested_template.build(definitions, state.State(layout))
