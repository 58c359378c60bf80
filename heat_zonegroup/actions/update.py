"""Create, update or roll back a group for a stack operation."""

import functools

from heat.common import exception

from ..internals import base, nested_stack, records
from ..planning import change, state
from ..reading import live, properties
from . import checks, executor


def apply(group: base.GroupBase) -> nested_stack.Task:
    """A task that brings a group to what its properties ask for."""
    if not group.stack.convergence:
        raise exception.NotSupported(
            feature='A zoned group in a stack of the legacy engine')
    given = properties.at_run_time(group)
    nested = nested_stack.NestedStack(
        group, functools.partial(_stack_has_moved_on, group))
    work = executor.Executor(group, given, nested, group.action)

    # No scaling can begin now that the group is in progress.
    yield from nested.take_over_from_scaling()
    current = yield from work.read_when_idle()
    checker = checks.Checks(group, given, current)
    group.mark_settled(False)

    update_id, rolling_back = _root_update(group)
    decide: checks.Decide = change.decide
    undo = current.undo
    if undo is None or undo.update != update_id:
        # This is the first time that the root's update reaches the group. If
        # it is already rolling back, there is nothing here to undo.
        undo = state.Undo(update_id, current.layout, current.older_templates)
    elif rolling_back:
        decide = functools.partial(change.roll_back, before=undo.layout,
                                   earlier=live.before_update(group, undo))

    work.undo = undo if current.stack_id else None
    yield from work.run(checker.run(current, decide), checker, decide)
    group.mark_settled(True)


def _root_update(group: base.GroupBase) -> tuple[str, bool]:
    """Return which update of the root stack this is, and if it is undone.

    An update is known by its template, which becomes the previous one when
    that update rolls back.
    """
    root = records.root_stack(group)
    if root.action == group.ROLLBACK and root.prev_raw_template_id:
        return f'{root.id}/{root.prev_raw_template_id}', True
    return f'{root.id}/{root.raw_template_id}', False


def _stack_has_moved_on(group: base.GroupBase) -> bool:
    """Return whether the group's stack has stopped or begun another action."""
    owner = records.stack(group.stack.id)
    return (owner is None
            or owner.current_traversal != group.stack.current_traversal)
