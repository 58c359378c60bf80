"""The attributes that the stock group does not have."""

import collections
from collections.abc import Mapping
import functools
from typing import Any

from heat.common import exception
from heat.engine import attributes

from . import schema
from .internals import base
from .planning import model
from .planning.spec import request, text
from .reading import live, surroundings

_HEALTH_WORDS = {model.Health.HEALTHY: 'ok', model.Health.STOPPED: 'stopped',
                 model.Health.DEAD: 'dead'}


def resolve(group: base.GroupBase, key: str, path: tuple[Any, ...]) -> Any:
    zones = {str(m.name): m.zone for m in group.layout().members.values()}
    if key == schema.ATTRIBUTES_BY_ZONE:
        if not path:
            raise exception.InvalidTemplateAttribute(resource=group.name,
                                                     key=key)
        return _by_zone(zones, group.get_attribute('attributes', *path))

    value: Any
    if key == schema.REFS_BY_ZONE:
        value = _by_zone(zones, group.get_attribute('refs_map'))
    elif key == group.REFS_MAP:
        value = group.get_attribute(key)
    elif key == schema.MEMBER_DETAILS:
        value = _details(group)
    elif key == schema.GIVEN_ZONES:
        value = _given_zones(group)
    elif key == schema.MEMBER_NAMES:
        value = list(zones)
    elif key == schema.ZONES_MAP:
        value = zones
    else:
        value = len(zones)
    if path and key in schema.BY_MEMBER_NAME:
        path = (_member_key(path[0]), *path[1:])
    elif isinstance(value, Mapping) and path:
        # YAML reads some zones' names as numbers.
        path = (str(path[0]), *path[1:])
    return attributes.select_from_attribute(value, path)


def _live(group: base.GroupBase) -> live.LiveGroup:
    if not group.resource_id:
        return live.LiveGroup()
    return group.counterpart or live.of(group)


def _given_zones(group: base.GroupBase) -> dict[str, Any]:
    observed = _live(group).observed
    key = request.zone_property_in(group.last_properties)

    @functools.cache
    def default(around: model.Surroundings, type_name: str) -> Any:
        return surroundings.of(around).default_of(type_name, key) or ''

    def given(name: int) -> Any:
        zone = observed.properties_of(name).get(key)
        return zone if zone is not None else default(
            observed.surroundings[name], observed.definitions[name]['type'])

    return {str(name): given(name) for name in observed.layout.members}


def _details(group: base.GroupBase) -> dict[str, dict[str, Any]]:
    current = _live(group)
    layout = current.layout
    # Format 1 does not store who is protected.
    protected = layout.protected or request.protected(
        group.last_properties.get('protected_members'))
    return {str(name): {
        'zone': member.zone,
        'id': current.physical_ids[name],
        'health': _health(current, member),
        'up_to_date': name not in layout.waiting,
        'protected': name in protected,
    } for name, member in layout.members.items()}


def _health(current: live.LiveGroup, member: model.Member) -> str:
    name = member.name
    if not member.healthy or name in current.observed.half_replaced:
        return 'failed'
    return _HEALTH_WORDS[current.last_seen.get(name, member.health)]


def with_member_key(key: str) -> str:
    """Return an attribute such as resource.01.ip with the name unpadded."""
    if not key.startswith('resource.'):
        return key
    prefix, name, *rest = key.split('.', 2)
    return '.'.join([prefix, _member_key(name), *rest])


def _member_key(name: Any) -> str:
    """Return a member's name, which may be given as a number or padded."""
    number = text.number(name)
    return str(name if number is None else number)


def _by_zone(zones: Mapping[str, Any], by_name: Mapping[str, Any],
             ) -> dict[str, list[Any]]:
    result = collections.defaultdict(list)
    for name, zone in zones.items():
        if zone is not None:
            result[zone].append(by_name.get(name))
    return dict(result)
