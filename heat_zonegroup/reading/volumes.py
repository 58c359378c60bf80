"""Tell whether a new definition of a member would delete one of its volumes.

Both definitions are parsed to the bottom as drafts, which asks no service.
Heat deletes a resource by the deletion_policy that it was last given, so only
the old definition's policy counts.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Optional

from heat.engine import function, resource, stack
from heat.engine.resources import stack_resource, volume_base
from heat.engine.resources.openstack.nova import server

from ..internals import hooks
from ..planning import model, plans
from . import surroundings

_Path = tuple[str, ...]
_ZONE_KEYS = 'availability_zone', 'AvailabilityZone'


class _Part(NamedTuple):
    """A volume or a server."""

    # The properties that Heat cannot change without replacing it.
    fixed: Mapping[str, Any]
    # Whether its zone comes from an attribute, which a draft cannot know.
    zone_is_unknown: bool
    loses_data: bool


def check_moves(group: hooks.GroupBase, plan: plans.Plan) -> None:
    """Refuse a move that would delete a volume, unless that is allowed."""
    if plan.asked.discard_volumes:
        return
    for name in plan.moves_with_data():
        old = surroundings.draft(group, plan.observed.surroundings_of(name),
                                 {name: plan.observed.definitions[name]})
        new = surroundings.draft(group, plan.surroundings_of(name),
                                 {name: plan.redefined[name]})
        if lost := _first_lost(old, new):
            raise model.PlanError(
                f'Moving member {name} ({plan.causes[name].value}) would '
                f'delete the volume of resource {lost}. Add the member to '
                'protected_members, give that resource a deletion_policy '
                'that keeps its data in an earlier update, or set '
                'discard_volumes_on_move.')


def _first_lost(old: stack.Stack, new: stack.Stack) -> Optional[str]:
    """Return the path of a resource whose data the new draft would delete."""
    at_risk = {path: part for path, part in _parts(old) if part.loses_data}
    after = dict(_parts(new)) if at_risk else {}
    for path, part in sorted(at_risk.items()):
        if (path not in after or after[path].fixed != part.fixed
                or after[path].zone_is_unknown):
            return '/'.join(path)
    return None


def _parts(draft: stack.Stack, path: _Path = (), has_blanks: bool = False,
           ) -> Iterator[tuple[_Path, _Part]]:
    for name, part in draft.items():
        given = part.properties.data
        if isinstance(part, (volume_base.BaseVolume, server.Server)):
            zone = [given[key] for key in _ZONE_KEYS if key in given]
            yield (*path, name), _Part(
                {key: _resolved(given[key])
                 for key, schema in part.properties.props.items()
                 if key in given and not schema.update_allowed()},
                _reads_attribute(zone) or (
                    has_blanks and not all(_resolved(zone) or ())),
                _loses_data(part))
        elif (isinstance(part, stack_resource.StackResource)
              # A zoned group inside a member guards its own volumes.
              and 'discard_volumes_on_move' not in part.properties):
            inner = part.get_nested_parameters_stack()
            if inner is not None:
                yield from _parts(inner, (*path, name),
                                  has_blanks or _reads_attribute(given))


def _loses_data(part: resource.Resource) -> bool:
    policy = part.t.deletion_policy()
    if part.external_id is not None or policy == part.t.RETAIN:
        return False
    if isinstance(part, volume_base.BaseVolume):
        return bool(policy == part.t.DELETE)
    mappings = [
        mapping for key in (part.BLOCK_DEVICE_MAPPING,
                            part.BLOCK_DEVICE_MAPPING_V2)
        for mapping in _resolved(part.properties.data.get(key)) or ()]
    return any(str(mapping.get('delete_on_termination')).lower() == 'true'
               and not mapping.get('swap_size')
               and not mapping.get('ephemeral_size')
               for mapping in mappings if mapping)


def _reads_attribute(snippet: Any) -> bool:
    return any(True for _ in function.all_dep_attrs(snippet))


def _resolved(snippet: Any) -> Any:
    try:
        return function.resolve(snippet)
    except (TypeError, ValueError):
        # A function was given the null that stands for an attribute.
        return None
