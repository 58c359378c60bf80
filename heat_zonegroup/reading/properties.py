"""Resolve a group's properties, some of which may not be known yet."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple, Optional

from heat.engine import function, parameters, properties, resource
from heat.engine.hot import functions as hot_functions

from .. import schema
from ..planning import model
from ..planning.spec import text

# Null means an empty list or append mode here, which removes nobody.
_MAY_BE_NULL = 'removal_policies', 'removal_policies_mode'
# These hold the members' properties, which are validated as they resolve.
_FOR_MEMBERS = 'resource_def', 'zone_settings'

_Test = Callable[[function.Function], bool]


class Given(NamedTuple):
    values: dict[str, Any]
    # The group's own properties for which defaults stand in.
    unknown: frozenset[str] = frozenset()
    # The member properties whose values are only stand-ins.
    unknown_in_members: frozenset[str] = frozenset()

    @property
    def member_type(self) -> str:
        return self.values['resource_def']['type'] or ''

    @property
    def zone_property(self) -> str:
        return str(self.values['zone_property']).strip()


class Doubts(NamedTuple):
    """What a dry run cannot know of one stack."""

    # The attributes of any other resource may change.
    unchanged_resources: Collection[str] = ()
    # The resources that stay, but whose ID may change.
    unknown_ids: Collection[str] = ()
    unknown_parameters: Collection[str] = ()
    # Whether a stock group above has dropped unknown values without a trace.
    is_blind: bool = False

    def cover(self, call: function.Function) -> bool:
        return _fails(call) or _holds(call, self._is_unknown)

    def among(self, given: Mapping[str, Any]) -> frozenset[str]:
        """Return the properties whose values are not known."""
        return frozenset(key for key, snippet in given.items()
                         if _any_function(snippet, self.cover))

    def _is_unknown(self, call: function.Function) -> bool:
        if isinstance(call, function.Macro):
            # Any parameter may bear on the condition of an "if".
            return bool(self.unknown_parameters)
        if isinstance(call, hot_functions.GetResource):
            return function.resolve(call.args) in self.unknown_ids
        if isinstance(call, hot_functions.GetParam):
            path = function.resolve(call.args)
            name = path if isinstance(path, str) else path[0]
            return name in self.unknown_parameters
        return isinstance(call, hot_functions.GetAttThenSelect) and (
            function.resolve(call.args[0]) not in self.unchanged_resources)


def at_run_time(group: resource.Resource,
                written: Optional[Mapping[str, Any]] = None) -> Given:
    """Return the values for a create, an update or a signal.

    A signal has only stored values, so it also gives the properties as its
    template wrote them.
    """
    data = group.properties.data
    values = _complete(function.resolve(data), written or data, group)
    settings = [*_settings(data, values, _zone_map_matters(values))]
    if written is None:
        settings += _limits(group.update_policy.data)
    for key, snippet in settings:
        # Falling back on a default could delete or move most of the group.
        if key not in _MAY_BE_NULL and _holds(snippet, _is_null_attribute):
            raise model.PlanError(
                f'{key} comes from an attribute that turned out null. Check '
                'the get_attr, or give the value directly.')
    return Given(values)


def at_validation(group: resource.Resource, strict: bool) -> Given:
    """Return the values known before the stack's resources are touched."""

    def is_unknown(call: function.Function) -> bool:
        if any(True for _ in call.dependencies('')) or _fails(call):
            return True
        # A parent passes the values that it does not know yet as blanks.
        return not strict and _has_blank(call.result())

    return _with_stand_ins(group, is_unknown)


def in_dry_run(group: resource.Resource, doubts: Doubts) -> Given:
    given = _with_stand_ins(group, doubts.cover)
    if doubts.is_blind:
        return given._replace(unknown=frozenset(['what its parent passes']))
    return given


def _with_stand_ins(group: resource.Resource, is_unknown: _Test) -> Given:
    data = group.properties.data
    values = _complete(function.resolve({
        key: _without(snippet, _fails if key in _FOR_MEMBERS else is_unknown)
        for key, snippet in data.items()}), data, group)

    in_members: set[str] = set()
    for snippet in _member_properties(data):
        if isinstance(snippet, Mapping):
            in_members.update(key for key, value in snippet.items()
                              if _any_function(value, is_unknown))
        elif _any_function(snippet, is_unknown):
            for resolved in _member_properties(values):
                in_members.update(resolved or ())
            in_members.add(values['zone_property'])
    settings = [*_settings(data, values, True),
                *_limits(group.update_policy.data)]
    return Given(
        values,
        frozenset(key for key, snippet in settings
                  if _any_function(snippet, is_unknown)),
        frozenset(in_members))


def members_read_by_name(group: resource.Resource) -> frozenset[int]:
    """Return the members that the rest of the template refers to."""
    names = set()
    for key, *path in _attributes_read(group):
        if key.startswith('resource.'):
            names.add(text.number(key.split('.')[1]))
        elif key in schema.BY_MEMBER_NAME and path:
            names.add(text.number(path[0]))
    return frozenset(name for name in names if name is not None)


def reads_member_details(group: resource.Resource) -> bool:
    return any(key == schema.MEMBER_DETAILS
               for key, *_ in _attributes_read(group))


def _attributes_read(group: resource.Resource) -> Iterator[tuple[Any, ...]]:
    return ((attribute,) if isinstance(attribute, str) else attribute
            for attribute in group.referenced_attrs())


def _complete(resolved: Mapping[str, Any], written: Mapping[str, Any],
              group: resource.Resource) -> dict[str, Any]:
    """Check and convert the values, and fill in the defaults."""
    given = {key: value for key, value in resolved.items()
             if value is not None}
    given.setdefault('resource_def', {'type': None})
    checked = properties.Properties(schema.PROPERTIES, given,
                                    context=group.context,
                                    section='properties')
    checked.validate()
    values = {**checked,
              'count': checked['count'] if 'count' in given else None}
    typed = [parameter.value() for parameter
             in group.stack.parameters.params.values()
             if isinstance(parameter, parameters.CommaDelimitedListParam)
             and parameter.has_value()]
    for key in _FOR_MEMBERS if typed else ():
        values[key] = _mark_typed(values[key], _within(written, key), typed)
    return values


def _mark_typed(value: Any, snippet: Any, typed: list[list[str]]) -> Any:
    """Mark the lists that come from comma_delimited_list parameters."""
    if isinstance(value, Mapping):
        return {key: _mark_typed(child, _within(snippet, key), typed)
                for key, child in value.items()}
    if isinstance(snippet, function.Function) and value in typed:
        return text.Typed(value)
    return value


def _zone_map_matters(values: Mapping[str, Any]) -> bool:
    """Return whether the zone property gives the size, or was meant to."""
    given = values['resource_def']['properties']
    zones = None if given is None else given.get(values['zone_property'], '')
    return values['count'] is None and (zones is None
                                        or isinstance(zones, Mapping))


def _within(snippet: Any, key: str) -> Any:
    """Return an entry of a map, or the function that stands for the map."""
    return snippet.get(key) if isinstance(snippet, Mapping) else snippet


def _zone_entries(data: Mapping[str, Any]) -> list[Any]:
    entries = data.get('zone_settings')
    return _children(entries) if isinstance(entries, Mapping) else [entries]


def _member_properties(data: Mapping[str, Any]) -> list[Any]:
    """Return the properties of resource_def and of each zone."""
    return [found for entry in (data.get('resource_def'), *_zone_entries(data))
            if isinstance(found := _within(entry, 'properties'),
                          (Mapping, function.Function))]


def _settings(data: Mapping[str, Any], values: Mapping[str, Any],
              zones_give_size: bool) -> Iterator[tuple[str, Any]]:
    """Yield what shapes the group, leaving out what only members read."""
    yield from (item for item in data.items() if item[0] not in _FOR_MEMBERS)
    for entry in _zone_entries(data):
        if isinstance(entry, Mapping) and isinstance(entry.get('properties'),
                                                     Mapping):
            entry = {**entry, 'properties': None}
        yield 'zone_settings', entry
    if zones_give_size:
        key = values['zone_property']
        yield (f'resource_def.properties.{key}',
               _within(_within(data.get('resource_def'), 'properties'), key))


def _limits(update_policy: Any) -> Iterator[tuple[str, Any]]:
    for key in 'max_updated', 'held_members':
        yield (f'rolling_update.{key}',
               _within(_within(update_policy, 'rolling_update'), key))


def _children(snippet: Any) -> list[Any]:
    if isinstance(snippet, Mapping):
        return list(snippet.values())
    return snippet if isinstance(snippet, list) else []


def _is_null_attribute(call: function.Function) -> bool:
    return (isinstance(call, hot_functions.GetAttThenSelect)
            and call.result() is None)


def _holds(snippet: Any, test: _Test) -> bool:
    """Return whether a function passes a test, even one inside another."""
    if isinstance(snippet, function.Macro):
        # Of an "if", only the branch that is taken.
        return test(snippet) or _holds(snippet.parsed, test)
    if isinstance(snippet, function.Function):
        return test(snippet) or _holds(snippet.args, test)
    return any(_holds(child, test) for child in _children(snippet))


def _fails(call: function.Function) -> bool:
    """Return whether a function needs a value that is missing so far."""
    try:
        call.result()
    except Exception:
        return True
    return False


def _has_blank(value: Any) -> bool:
    return not value or any(map(_has_blank, _children(value)))


def _any_function(snippet: Any, test: _Test) -> bool:
    if isinstance(snippet, function.Function):
        return test(snippet)
    return any(_any_function(child, test) for child in _children(snippet))


def _without(snippet: Any, test: _Test) -> Any:
    """Return a snippet with null for each function that passes the test."""
    if isinstance(snippet, function.Function):
        return None if test(snippet) else snippet
    if isinstance(snippet, Mapping):
        return {key: _without(child, test) for key, child in snippet.items()}
    if isinstance(snippet, list):
        return [_without(child, test) for child in snippet]
    return snippet
