"""Resolve a group's properties, some of which may not be known yet."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from heat.common import exception
from heat.engine import function, properties

from . import schema
from .planning import model

# Null means an empty list or append mode here, which removes nobody.
_MAY_BE_NULL = ('removal_policies', 'removal_policies_mode')


class Inputs(NamedTuple):
    values: dict[str, Any]
    # The group's own properties that stand in with their defaults.
    unknown: frozenset[str] = frozenset()
    # Whether null stands in for any part of the members' definition.
    partial_members: bool = False


def at_run_time(group_properties: properties.Properties) -> Inputs:
    """Return the values for a create, an update or a signal."""
    data = group_properties.data
    result = _complete(function.resolve(data), group_properties.context)

    settings, _ = _split(data, result['zone_property'],
                         result['count'] is None)
    for key, snippet in settings.items():
        # Falling back on a default could delete or move most of the group.
        if key not in _MAY_BE_NULL and _any_function(snippet,
                                                     _is_null_attribute):
            raise model.PlanError(
                f'{key} comes from an attribute that turned out null. Check '
                'the get_attr, or give the value directly.')
    return Inputs(result)


def at_validation(group_properties: properties.Properties, strict: bool,
                  ) -> Inputs:
    """Return the values known before the stack's resources are touched."""

    def is_unknown(call: function.Function) -> bool:
        if any(True for _ in call.dependencies('')):
            return True
        try:
            result = call.result()
        except exception.UserParameterMissing:
            return True
        # A parent passes the values that it does not know yet as blanks.
        return not strict and result is not Ellipsis and _has_blank(result)

    data = group_properties.data
    result = _complete(function.resolve(_without(data, is_unknown)),
                       group_properties.context)
    settings, member_properties = _split(data, result['zone_property'], True)
    return Inputs(
        result,
        frozenset(key for key, snippet in settings.items()
                  if _any_function(snippet, is_unknown)),
        _any_function(member_properties, is_unknown))


def for_preview(group_properties: properties.Properties) -> Inputs:
    return Inputs(_complete(function.resolve(group_properties.data),
                            group_properties.context))


def _complete(resolved: Mapping[str, Any], context: Any) -> dict[str, Any]:
    """Check and convert the values, and fill in the defaults."""
    given = {key: value for key, value in resolved.items()
             if value is not None}
    given.setdefault('resource_def', {'type': None})
    checked = properties.Properties(schema.PROPERTIES, given, context=context,
                                    section='properties')
    checked.validate()
    result = dict(checked)
    if 'count' not in given:
        result['count'] = None
    return result


def _split(data: Mapping[str, Any], zone_property: str, zones_give_size: bool,
           ) -> tuple[dict[str, Any], list[Any]]:
    """Separate what shapes the group from what only its members read."""
    settings = dict(data)
    member_properties = [settings.pop('resource_def', None)]

    zone_settings = settings.get('zone_settings')
    if isinstance(zone_settings, Mapping):
        member_properties.append(zone_settings)
        settings['zone_settings'] = [
            {**entry, 'properties': None} if isinstance(entry, Mapping)
            else entry for entry in zone_settings.values()]

    if zones_give_size:
        zones = member_properties[0]
        for key in 'properties', zone_property:
            zones = zones.get(key) if isinstance(zones, Mapping) else zones
        settings[f'resource_def.properties.{zone_property}'] = zones
    return settings, member_properties


def _is_null_attribute(call: function.Function) -> bool:
    return any(True for _ in call.dependencies('')) and call.result() is None


def _children(snippet: Any) -> list[Any]:
    if isinstance(snippet, Mapping):
        return list(snippet.values())
    return snippet if isinstance(snippet, list) else []


def _has_blank(value: Any) -> bool:
    return not value or any(map(_has_blank, _children(value)))


def _any_function(snippet: Any, test: Callable[[function.Function], bool],
                  ) -> bool:
    if isinstance(snippet, function.Function):
        return test(snippet)
    return any(_any_function(child, test) for child in _children(snippet))


def _without(snippet: Any, test: Callable[[function.Function], bool]) -> Any:
    """Return a snippet with null for each function that passes the test."""
    if isinstance(snippet, function.Function):
        return None if test(snippet) else snippet
    if isinstance(snippet, Mapping):
        return {key: _without(child, test) for key, child in snippet.items()}
    if isinstance(snippet, list):
        return [_without(child, test) for child in snippet]
    return snippet
