"""What a member holds while it waits for its turn in a rollout.

It keeps its old definition, but a changed template file reaches every member
in the first step, and that file may take other parameters.
"""

from collections.abc import Set

from . import model
from .spec import definitions, text


def definition(spec: definitions.MemberSpec, old: model.Definition,
               wanted: Set[str], restoring: bool) -> model.Definition:
    """Return an old definition that the new file accepts, or refuse.

    wanted names the properties that the member will end up with.
    """
    schema = spec.schema
    if not schema.checked or old['type'] != spec.resource_type:
        return old
    held = old.get('properties') or {}
    gone = held.keys() - schema.properties - wanted
    added = wanted - held.keys()
    # Doing without a parameter changes every member at once, or worse, lets
    # a default stand in for it. Only a rollback has no other way.
    obstacles = added & schema.required
    if added or not restoring:
        obstacles |= gone
    if obstacles:
        raise model.PlanError(
            f'The new {spec.resource_type} drops or requires '
            f'{text.listing(sorted(obstacles))}, so no member can keep its '
            'old properties until its turn. Change the parameters in an '
            'update of their own, with no move and no rolling_update.')
    if not gone:
        return old
    return {**old, 'properties': {key: value for key, value in held.items()
                                  if key not in gone}}
