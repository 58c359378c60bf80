"""Tell what a new definition of a member does to its servers and volumes.

Both definitions are parsed to the bottom as drafts, which asks no service.
Heat deletes a resource by the deletion_policy that it was last given, so only
the old definition's policy counts.
"""

from collections.abc import Callable, Iterator, Mapping
import contextlib
from typing import Any, NamedTuple, Optional

from heat.engine import function, resource, stack
from heat.engine.hot import functions as hot_functions
from heat.engine.resources import stack_resource, volume_base
from heat.engine.resources.openstack.nova import server

from ..internals import drafts, records, volumes
from ..planning import standing


class _Part(NamedTuple):
    """A volume or a server."""

    draft: resource.Resource
    # A resource holds only a weak reference to its stack.
    owner: stack.Stack
    values: Mapping[str, Any]
    # Whether its zone comes from an attribute, which a draft cannot know.
    zone_is_unknown: bool
    # Whether no unknown value can bear on its zone, or on its being there.
    is_certain: bool

    @property
    def is_server(self) -> bool:
        return isinstance(self.draft, server.Server)

    @property
    def zone(self) -> Optional[str]:
        return volumes.zone_in(self.values)

    def is_replaced_by(self, new: '_Part') -> bool:
        if self.zone != new.zone:
            return True
        changed = {key for key in self.values.keys() | new.values.keys()
                   if self.values.get(key) != new.values.get(key)
                   and key not in volumes.ZONE_KEYS}
        schemata = self.draft.properties.props
        return any(key in schemata and not schemata[key].update_allowed()
                   for key in changed) or bool(
            self.is_server
            and self.draft.needs_replace_with_prop_diff(
                changed, new.draft.properties, self.draft.properties))

    def loses_data(self) -> bool:
        return volumes.loses_data(self.draft, self.values)


class Rezoning(NamedTuple):
    """A server or a volume that is certain to get another zone."""

    path: str
    is_server: bool
    loses_data: bool
    zone: Optional[str]


def first_lost_volume(old: stack.Stack, new: stack.Stack) -> Optional[str]:
    """Return the path of a resource whose data the new draft would delete."""
    at_risk = {path: part for path, part in _parts(old) if part.loses_data()}
    return min(_replaced(at_risk, new), default=None)


def zones_held(nested_id: str) -> dict[str, Any]:
    """Return the zone that each live resource was given, by its path."""
    stacks = records.inner_stacks(nested_id)
    found: dict[str, Any] = {}
    for stack_id, record in records.resources([nested_id, *stacks]):
        # One that was never made holds nothing, and its zone may be why.
        if record.works or record.action not in (standing.INIT,
                                                 standing.CREATE):
            above = f'{stacks[stack_id].path}/' if stack_id in stacks else ''
            found.setdefault(above + record.name,
                             volumes.zone_in(record.properties))
    return found


def rezonings(old: stack.Stack, held: Mapping[str, Any],
              new: Callable[[], stack.Stack], of_servers: bool,
              ) -> list[Rezoning]:
    """Return the new zones that would cost data, or a server its own zone.

    The old zones are those held, as a draft cannot know an attribute.
    """
    at_stake = {
        path: part for path, part in _parts_that_parse(old).items()
        if path in held and (part.loses_data() or (
            of_servers and part.is_server and held[path]))}
    after = _parts_that_parse(new()) if at_stake else {}
    return [Rezoning(path, part.is_server, part.loses_data(), after[path].zone)
            for path, part in sorted(at_stake.items())
            if path in after and after[path].is_certain
            and after[path].zone != held[path]]


def may_take_a_servers_zone(held: Mapping[str, Any], new: stack.Stack) -> bool:
    return any(part.is_server and held.get(path)
               and not (part.is_certain and part.zone == held[path])
               for path, part in _parts_that_parse(new).items())


def _parts_that_parse(draft: stack.Stack) -> dict[str, _Part]:
    found = {}
    # A sound template can fail on a draft's blanks. Heat reports the others.
    with contextlib.suppress(Exception):
        for path, part in _parts(draft):
            found[path] = part
    return found


def replaced(old: stack.Stack, new: stack.Stack, unknown_zones_change: bool,
             ) -> set[str]:
    """Return the paths of the servers and volumes that would not survive."""
    return _replaced(dict(_parts(old)), new, unknown_zones_change)


def server_paths(draft: stack.Stack) -> set[str]:
    return {path for path, part in _parts(draft) if part.is_server}


def _replaced(before: Mapping[str, _Part], new: stack.Stack,
              unknown_zones_change: bool = True) -> set[str]:
    after = dict(_parts(new)) if before else {}
    return {path for path, part in before.items()
            if path not in after or part.is_replaced_by(after[path])
            or (unknown_zones_change and after[path].zone_is_unknown)}


def _parts(draft: stack.Stack, prefix: str = '', has_blanks: bool = False,
           is_sample: bool = False) -> Iterator[tuple[str, _Part]]:
    for name, part in draft.items():
        given = part.properties.data
        if isinstance(part, (volume_base.BaseVolume, server.Server)):
            values = {key: _resolved(given[key]) for key in given}
            zones = [key for key in volumes.ZONE_KEYS if key in given]
            is_unknown = any(_reads_attribute(given[key])
                             or (has_blanks and not values[key])
                             for key in zones)
            is_worked_out = has_blanks and not all(
                isinstance(given[key], (str, hot_functions.GetParam))
                for key in zones)
            yield prefix + name, _Part(
                part, draft, values, is_unknown,
                not (is_unknown or is_worked_out or is_sample))
        elif (isinstance(part, stack_resource.StackResource)
              # A zoned group inside a member guards its own volumes.
              and 'discard_volumes_on_move' not in part.properties):
            blanks_below = has_blanks or _reads_attribute(given)
            inner = drafts.inside(part)
            # A group whose count is unknown may well have members.
            may_hide = blanks_below and inner is not None and not inner
            if may_hide:
                inner = part.get_nested_parameters_stack()
            if inner is not None:
                yield from _parts(inner, f'{prefix}{name}/', blanks_below,
                                  is_sample or may_hide)


def _reads_attribute(snippet: Any) -> bool:
    return any(True for _ in function.all_dep_attrs(snippet))


def _resolved(snippet: Any) -> Any:
    try:
        return function.resolve(snippet)
    except Exception:
        # A function was given the null that stands for an attribute.
        return None
