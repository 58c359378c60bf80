"""Write a group's nested template, and read one back."""

from collections.abc import Collection, Mapping
import functools
from typing import Any, Optional

from heat.engine import template
from heat.scaling import template as scaling_template

from ..planning import model, state
from ..planning.spec import text

# An output is the one place that Heat stores with the members, carries
# through abandon and adopt, and does not count as a resource.
STATE_OUTPUT = 'zoned_group_state'
# The members whose volumes this one step may replace in another zone.
_EXPENDABLE_OUTPUT = 'zoned_group_expendable'

RawTemplate = Mapping[str, Any]


class NotAGroup(model.PlanError):
    """A stack holds a resource whose name no member could have."""


def build(definitions: model.Definitions,
          group_state: Optional[state.State] = None,
          expendable: Collection[int] = ()) -> template.Template:
    result = scaling_template.make_template([])
    result.t['resources'] = {str(name): definitions[name]
                             for name in sorted(definitions)}
    if group_state is not None:
        result.t['outputs'] = {STATE_OUTPUT: {
            'value': state.encode(group_state)}}
        if expendable:
            result.t['outputs'][_EXPENDABLE_OUTPUT] = {
                'value': [str(name) for name in sorted(expendable)]}
    return result


@functools.cache
def function_names() -> frozenset[str]:
    return frozenset(build({}).functions)


def member_name(resource_name: str) -> int:
    name = text.number(resource_name)
    if name is None:
        raise NotAGroup(f'The nested stack holds "{resource_name}", which is '
                        'not a member. Remove it.')
    return name


def definitions(raw: RawTemplate) -> model.Definitions:
    return {member_name(name): definition
            for name, definition in (raw.get('resources') or {}).items()}


def is_expendable(raw: RawTemplate, member: str) -> bool:
    output = raw['outputs'].get(_EXPENDABLE_OUTPUT)
    return output is not None and member in output['value']


def kept_for_rollback(raw: RawTemplate) -> set[int]:
    """Return the IDs of the older templates that a rollback would need."""
    try:
        stored = stored_state(raw)
    except model.PlanError:
        # A group that is stored in a newer format can still be deleted.
        return set()
    undo = stored and stored.undo
    return set(undo.templates.values()) if undo else set()


def stored_state(raw: RawTemplate) -> Optional[state.State]:
    """Return the state in a template; the stock group stores none."""
    output = (raw.get('outputs') or {}).get(STATE_OUTPUT)
    return output and state.decode(output['value'])
