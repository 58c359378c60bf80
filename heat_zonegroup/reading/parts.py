"""Tell what a new definition of a member does to its servers and volumes.

Both definitions are parsed to the bottom as drafts, which asks no service.
Heat deletes a resource by the deletion_policy that it was last given, so only
the old definition's policy counts.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Optional

from heat.engine import function, resource, stack
from heat.engine.resources import stack_resource, volume_base
from heat.engine.resources.openstack.nova import server

from . import servers

_ZONE_KEYS = 'availability_zone', 'AvailabilityZone'


class _Part(NamedTuple):
    """A volume or a server."""

    draft: resource.Resource
    # A resource holds only a weak reference to its stack.
    owner: stack.Stack
    values: Mapping[str, Any]
    # Whether its zone comes from an attribute, which a draft cannot know.
    zone_is_unknown: bool

    @property
    def zone(self) -> Any:
        return next(filter(None, map(self.values.get, _ZONE_KEYS)), None)

    def is_replaced_by(self, new: '_Part') -> bool:
        changed = {key for key in self.values.keys() | new.values.keys()
                   if self.values.get(key) != new.values.get(key)}
        if self.zone == new.zone:
            changed.difference_update(_ZONE_KEYS)
        schemata = self.draft.properties.props
        return any(key in schemata and not schemata[key].update_allowed()
                   for key in changed) or bool(
            isinstance(self.draft, server.Server)
            and self.draft.needs_replace_with_prop_diff(
                changed, new.draft.properties, self.draft.properties))

    def loses_data(self) -> bool:
        definition = self.draft.t
        policy = definition.deletion_policy()
        if self.draft.external_id is not None or policy == definition.RETAIN:
            return False
        if isinstance(self.draft, volume_base.BaseVolume):
            return bool(policy == definition.DELETE)
        return servers.takes_a_volume_along(self.values)


def first_lost_volume(old: stack.Stack, new: stack.Stack) -> Optional[str]:
    """Return the path of a resource whose data the new draft would delete."""
    at_risk = {path: part for path, part in _parts(old) if part.loses_data()}
    return min(_replaced(at_risk, new), default=None)


def first_rezoned_volume(old: stack.Stack, new: stack.Stack) -> Optional[str]:
    """Return the path of one whose data would go, as it gets another zone."""
    at_risk = {path: part for path, part in _parts(old)
               if part.loses_data() and not part.zone_is_unknown}
    return min((path for path, part in (_parts(new) if at_risk else ())
                if path in at_risk and not part.zone_is_unknown
                and part.zone != at_risk[path].zone), default=None)


def replaced(old: stack.Stack, new: stack.Stack) -> set[str]:
    """Return the paths of the servers and volumes that would not survive."""
    return _replaced(dict(_parts(old)), new)


def server_paths(draft: stack.Stack) -> set[str]:
    return {path for path, part in _parts(draft)
            if isinstance(part.draft, server.Server)}


def _replaced(before: Mapping[str, _Part], new: stack.Stack) -> set[str]:
    after = dict(_parts(new)) if before else {}
    return {path for path, part in before.items()
            if path not in after or after[path].zone_is_unknown
            or part.is_replaced_by(after[path])}


def _parts(draft: stack.Stack, prefix: str = '', has_blanks: bool = False,
           ) -> Iterator[tuple[str, _Part]]:
    for name, part in draft.items():
        given = part.properties.data
        if isinstance(part, (volume_base.BaseVolume, server.Server)):
            values = {key: _resolved(given[key]) for key in given}
            zones = [key for key in _ZONE_KEYS if key in given]
            yield prefix + name, _Part(part, draft, values, any(
                _reads_attribute(given[key])
                or (has_blanks and not values[key]) for key in zones))
        elif (isinstance(part, stack_resource.StackResource)
              # A zoned group inside a member guards its own volumes.
              and 'discard_volumes_on_move' not in part.properties):
            inner = part.get_nested_parameters_stack()
            if inner is not None:
                yield from _parts(inner, f'{prefix}{name}/',
                                  has_blanks or _reads_attribute(given))


def _reads_attribute(snippet: Any) -> bool:
    return any(True for _ in function.all_dep_attrs(snippet))


def _resolved(snippet: Any) -> Any:
    try:
        return function.resolve(snippet)
    except (TypeError, ValueError):
        # A function was given the null that stands for an attribute.
        return None
