"""The properties, attributes and update policy: the user's reference."""

import copy
from typing import Any

from heat.engine import attributes, constraints, properties
from heat.engine.resources.openstack.heat import resource_group

from .planning.spec import request, zone_settings

_Stock = resource_group.ResourceGroup
_Schema = properties.Schema

MAX_START_INDEX = 10 ** 9
MAX_INDEX_WIDTH = 20

MEMBER_NAMES = 'member_names'
ZONES_MAP = 'zones_map'
GIVEN_ZONES = 'given_zones'
REFS_BY_ZONE = 'refs_by_zone'
ATTRIBUTES_BY_ZONE = 'attributes_by_zone'
CURRENT_SIZE = 'current_size'
MEMBER_DETAILS = 'member_details'
# These need nothing from the members themselves.
LAYOUT_ATTRIBUTES = (MEMBER_NAMES, ZONES_MAP, GIVEN_ZONES, CURRENT_SIZE,
                     MEMBER_DETAILS)
OWN_ATTRIBUTES = (*LAYOUT_ATTRIBUTES, REFS_BY_ZONE, ATTRIBUTES_BY_ZONE)
BY_MEMBER_NAME = _Stock.REFS_MAP, ZONES_MAP, GIVEN_ZONES, MEMBER_DETAILS


class AllowedValues(constraints.AllowedValues):
    """Heat's constraint, forgiving of stray spaces and capitals."""

    def _is_valid(self, value: str, schema: Any, context: Any) -> bool:
        return request.keyword(value) in self.allowed


def _property(data_type: str, description: str, default: Any,
              *checks: constraints.Constraint) -> properties.Schema:
    # Conversion lets a list be given as comma-separated text.
    return _Schema(data_type, description, default=default,
                   constraints=list(checks), update_allowed=True,
                   allow_conversion=data_type == _Schema.LIST)


def _inherited(key: str, description: str) -> properties.Schema:
    schema = copy.copy(_Stock.properties_schema[key])
    schema.description = description
    schema.update_allowed = True
    return schema


def _removal_policies() -> properties.Schema:
    """Return the stock schema, with comma-separated text allowed."""
    schema = copy.deepcopy(_Stock.properties_schema['removal_policies'])
    entries = schema.schema.value.schema['resource_list']
    entries.allow_conversion = True
    entries.description = (
        'The members to remove, each by its name, its ID, an ID that it had '
        'before a replacement, or the ID or name of a server in it.')
    return schema


OWN_PROPERTIES = {
    'availability_zones': _property(
        _Schema.LIST,
        'The zones to spread members over, round-robin. A repeated name is '
        'a weight: [a, a, b] is 2:1. Editing the list moves no member unless '
        f'rebalance says so. At most {zone_settings.MAX_ZONES} entries.',
        []),
    'discover_zones': _property(
        _Schema.LIST,
        'Glob patterns, such as "*" or "rack-*". Members are spread over '
        "Nova's matching zones, sorted by name. An unavailable zone gets no "
        'new members and keeps its own. Excludes availability_zones.',
        []),
    'zone_property': _property(
        _Schema.STRING,
        "The member property that receives the zone, if the member's type "
        'has it. In resource_def, a list for this property is read as '
        'availability_zones, and a map pins each member name to a zone.',
        'availability_zone'),
    'zone_var': _property(
        _Schema.STRING,
        "A variable that is replaced by the member's zone wherever index_var "
        "is replaced. %zone_index% is replaced by the member's number within "
        'its zone.',
        '%zone%', constraints.Length(min=3)),
    'zone_settings': _property(
        _Schema.MAP,
        'A map from zone name to its settings. "properties" overrides '
        'resource_def.properties, key by key, for the members of the zone. '
        '"count" asks for exactly that many members there. "domain" lists '
        "the zone's enclosing failure domains, outermost first; balance "
        'holds between the outermost, then inside each.',
        {}),
    'start_index': _property(
        _Schema.INTEGER,
        'The lowest member name. Raising it replaces the members below it. '
        'A change that would give a survivor another list entry is refused.',
        0, constraints.Range(min=0, max=MAX_START_INDEX)),
    'index_width': _property(
        _Schema.INTEGER,
        'Pad index_var with zeros to this many digits. Member names are not '
        'padded.',
        0, constraints.Range(min=0, max=MAX_INDEX_WIDTH)),
    'indexed_properties': _property(
        _Schema.LIST,
        'Member properties whose list or map holds one value for each '
        'member, although the property itself can take a list or a map.',
        []),
    'scale_down_order': _property(
        _Schema.STRING,
        'Who leaves among equals when the group shrinks: the highest name, '
        'or the member that joined first.',
        request.HIGHEST_INDEX, AllowedValues(request.SCALE_DOWN_ORDERS)),
    'protected_members': _property(
        _Schema.LIST,
        'Names of members that are never picked for scale-down, moved, or '
        'replaced with the whole group. Only removal_policies overrides this.',
        []),
    'rebalance': _property(
        _Schema.STRING,
        '"evacuate" moves the members whose zone is no longer listed. "even" '
        'also moves the fewest members that restore balance. A move keeps '
        'the name but replaces a server. Moves follow rolling_update, or '
        'else go one at a time.',
        request.NONE, AllowedValues(request.REBALANCE_MODES)),
    'discard_volumes_on_move': _property(
        _Schema.BOOLEAN,
        "Allow a move, or another change of a volume's zone, that deletes the "
        'volume. Otherwise it is refused, unless its deletion_policy keeps '
        'the data.',
        False),
    'zone_failover': _property(
        _Schema.BOOLEAN,
        'Retry a new member that fails to create in another zone, within the '
        'same stack operation.',
        False),
    'auto_repair': _property(
        _Schema.BOOLEAN,
        'In every update and signal, rebuild the servers that Nova reports '
        'gone or in ERROR. The member keeps its name, zone, port and volume. '
        'A scaling policy whose adjustment is 0 is then a repair webhook.',
        False),
    'min_zones': _property(
        _Schema.INTEGER,
        'Refuse to add members if the group would then span fewer zones than '
        'this, or than it has members.',
        0, constraints.Range(min=0)),
    'min_size': _property(
        _Schema.INTEGER,
        'The smallest size that an OS::Heat::ScalingPolicy can set.',
        0, constraints.Range(min=0)),
    'max_size': _property(
        _Schema.INTEGER,
        'The largest size that an OS::Heat::ScalingPolicy can set; a policy '
        'needs it. A signalled size lasts until count itself changes.',
        None, constraints.Range(min=0)),
}

PROPERTIES = {
    **_Stock.properties_schema,
    'count': _inherited(
        'count',
        'The number of members. It may be left out when a zone map, or a '
        'count for every zone, gives the size. Otherwise leaving it out '
        'keeps a live group at its size.'),
    'index_var': _inherited(
        'index_var',
        "A variable that is replaced by the member's name in the property "
        'values of resource_def.'),
    'resource_def': _inherited(
        'resource_def',
        'The definition of the members. Where a property takes a string, a '
        'number or a boolean, a list gives each member the next entry, '
        'repeating, and a map gives each the entry under its name.'),
    'removal_policies': _removal_policies(),
    **OWN_PROPERTIES,
}

ATTRIBUTES = {
    **_Stock.attributes_schema,
    MEMBER_NAMES: attributes.Schema(
        'The names of the members, in numeric order like refs.',
        type=attributes.Schema.LIST),
    ZONES_MAP: attributes.Schema(
        'A map from member name to zone, null for a member without one.',
        type=attributes.Schema.MAP),
    GIVEN_ZONES: attributes.Schema(
        'A map from member name to the value of its zone property, or else '
        "that property's default. It is blank if there is neither.",
        type=attributes.Schema.MAP),
    REFS_BY_ZONE: attributes.Schema(
        'A map from zone to the IDs of its members.',
        type=attributes.Schema.MAP),
    ATTRIBUTES_BY_ZONE: attributes.Schema(
        'A map from zone to the given attribute of each of its members.',
        type=attributes.Schema.MAP),
    MEMBER_DETAILS: attributes.Schema(
        'A map from member name to its zone, id, health (ok, stopped, dead or '
        'failed), up_to_date and protected, as of the last operation.',
        type=attributes.Schema.MAP),
    CURRENT_SIZE: attributes.Schema(
        'The number of members, which a scaling signal can change.',
        type=attributes.Schema.INTEGER),
}

UPDATE_POLICY = {
    **_Stock.update_policy_schema,
    _Stock.ROLLING_UPDATE: _Schema(_Schema.MAP, schema={
        **_Stock.rolling_update_schema,
        'zone_by_zone': _Schema(
            _Schema.BOOLEAN,
            'Finish one zone before the next, with no batch spanning two.',
            default=False),
        'max_updated': _Schema(
            _Schema.STRING,
            'Stop once this many members have the current revision: their '
            'definition, with the files and environment that it reaches. The '
            'rest wait until the number rises. "all" or -1 is no limit.'),
        'held_members': _Schema(
            _Schema.LIST,
            'Names of members that keep their revision while they are listed.',
            allow_conversion=True),
    }),
}
