"""Turn resource_def into the definition of each member."""

from collections.abc import Iterable, Iterator, Mapping
import re
from typing import Any, Optional

from .. import model
from . import text, values, zone_settings, zone_source

ZONE_INDEX_VAR = '%zone_index%'
# What a list may hold in place of a removed member's entry.
PLACEHOLDER = 'DELETED'


class MemberSpec:
    """The resource_def of a group, with all that customises it."""

    def __init__(self, properties: Mapping[str, Any],
                 settings: Mapping[str, zone_settings.Settings],
                 schema: values.MemberSchema) -> None:
        self.schema = schema
        self.start_index: int = properties['start_index']
        self.zone_property: str = properties['zone_property'].strip()
        self.zone_var: str = properties['zone_var']
        self._index_var: str = properties['index_var']
        self._index_width: int = properties['index_width']
        self._resource_def: Mapping[str, Any] = properties['resource_def']

        variables = {self._index_var, self.zone_var, ZONE_INDEX_VAR}
        if len(variables) < 3:
            raise model.PlanError(
                f'index_var, zone_var and {ZONE_INDEX_VAR} must all differ.')
        self._variables = re.compile('|'.join(
            map(re.escape, sorted(variables, key=len, reverse=True))))

        shared = dict(self._resource_def['properties'] or {})
        indexed = self._indexed(properties['indexed_properties'])
        self.zone_source = self._take_zone_source(shared, indexed)

        self._shared = values.classify(shared, schema, indexed)
        self.overrides = {
            zone: values.classify(entry.properties, schema, indexed, zone)
            for zone, entry in settings.items() if entry.properties}
        self._by_zone = {zone: {**self._shared, **overrides}
                         for zone, overrides in self.overrides.items()}

    def _take_zone_source(self, shared: dict[str, Any],
                          indexed: tuple[str, ...]) -> zone_source.ZoneSource:
        """Read the zone property, and remove it if it lists or maps zones."""
        key, schema = self.zone_property, self.schema
        given: Any = shared.get(key)
        where = f'resource_def.properties.{key}'
        takes_it_whole = key in schema.properties - schema.scalars - {*indexed}
        is_placeholder_data = (not schema.checked and isinstance(given, dict)
                               and None in map(text.number, given))
        if (not schema.is_collection(given) or takes_it_whole
                or is_placeholder_data):
            if _is_blank(given) or self.mentions(given, self.zone_var):
                return zone_source.ZoneList()
            return zone_source.FixedZone(given)

        del shared[key]
        if isinstance(given, list):
            return zone_source.ZoneList(given)
        pins = values.by_member_name(given, where)
        return zone_source.ZoneMap({name: text.name(pins[name], where)
                                    for name in sorted(pins)})

    def _indexed(self, indexed_properties: list[Any]) -> tuple[str, ...]:
        indexed = text.names(indexed_properties, 'indexed_properties')
        for key in indexed:
            if self.schema.checked and key not in self.schema.properties:
                raise model.PlanError(
                    f'indexed_properties: {self.resource_type} has no '
                    f'property "{key}". '
                    + text.suggestion(key, self.schema.properties))
        return indexed

    @property
    def resource_type(self) -> str:
        return str(self._resource_def['type'])

    @property
    def zone_map(self) -> Optional[Mapping[int, str]]:
        source = self.zone_source
        return source.pins if isinstance(source, zone_source.ZoneMap) else None

    def values_in(self, zone: Optional[str]) -> Mapping[str, values.Value]:
        """Return the property values of the members of a zone."""
        return self._by_zone.get(zone or '', self._shared)

    def all_values(self) -> Iterator[values.Value]:
        for section in self._shared, *self.overrides.values():
            yield from section.values()

    def pin(self, name: int) -> Optional[str]:
        """Return the zone that the template itself gives a member."""
        source = self.zone_source
        if isinstance(source, zone_source.ZoneMap):
            return source.pins.get(name) or None
        if isinstance(source, zone_source.FixedZone) and isinstance(
                source.value, (str, int)):
            return str(self.substitute(source.value, model.Member(name)))
        return None

    def real_zone(self, name: int, zone: str) -> Any:
        """Return what the zone property would be for a member of a zone."""
        value = self.values_in(zone).get(self.zone_property)
        member = model.Member(name, zone, self.start_index)
        if value is None:
            return zone
        if isinstance(value, values.MapValue) and name not in value.entries:
            return None
        entry = value.entry(member, self.start_index)
        return zone if _is_blank(entry) else self.substitute(entry, member)

    def has_maps(self, zone: Optional[str]) -> bool:
        return self.zone_map is not None or any(
            isinstance(value, values.MapValue)
            for value in self.values_in(zone).values())

    def map_without(self, member: model.Member) -> Optional[str]:
        """Return the path of a per-member map that lacks the member."""
        if self.zone_map is not None and member.name not in self.zone_map:
            return f'resource_def.properties.{self.zone_property}'
        for value in self.values_in(member.as_defined().zone).values():
            if (isinstance(value, values.MapValue)
                    and member.name not in value.entries):
                return value.where
        return None

    def check_covered(self, members: Iterable[model.Member],
                      remark: str = '') -> None:
        """Refuse members for which a per-member map has no entry."""
        missing: dict[str, list[int]] = {}
        for member in members:
            if where := self.map_without(member):
                missing.setdefault(where, []).append(member.name)
        for where, names in missing.items():
            raise model.PlanError(
                f'{where} has no entry for {text.members(names)}{remark}. '
                'A per-member map never repeats, so add an entry for each.')

    def check_no_placeholder(self, newcomers: Iterable[model.Member]) -> None:
        for member in newcomers:
            for value in self.values_in(member.zone).values():
                if isinstance(value, values.ListValue) and value.entry(
                        member, self.start_index) == PLACEHOLDER:
                    raise model.PlanError(
                        f'{value.where} would give the new member '
                        f'{member.name} the entry {PLACEHOLDER}. Put a value '
                        'there, or add the name to removal_policies.')

    def uses(self, variable: str, zone: Optional[str] = None) -> bool:
        """Return whether the members of a zone use a variable."""
        return any(self.mentions(entry, variable)
                   for value in self.values_in(zone).values()
                   for entry in value.all_entries())

    def uses_zone_index(self, zone: Optional[str]) -> bool:
        return self.uses(ZONE_INDEX_VAR, zone) or any(
            isinstance(value, values.ListValue) and value.by_zone_index
            for value in self.values_in(zone).values())

    def has_variables(self, value: Any) -> bool:
        return any(map(self._variables.search, _strings(value)))

    def mentions(self, value: Any, variable: str) -> bool:
        return any(variable in self._variables.findall(string)
                   for string in _strings(value))

    def substitute(self, value: Any, member: model.Member) -> Any:
        """Replace the variables in one pass, so that a zone stays text."""
        replacements = {
            self._index_var: str(member.name).zfill(self._index_width)}
        if member.zone is not None:
            replacements[self.zone_var] = member.zone
            replacements[ZONE_INDEX_VAR] = str(member.zone_index)

        def replace(match: re.Match[str]) -> str:
            return replacements.get(match[0], match[0])

        def walk(item: Any) -> Any:
            if isinstance(item, str):
                return self._variables.sub(replace, item)
            if isinstance(item, dict):
                return {key: walk(child) for key, child in item.items()}
            if isinstance(item, list):
                return [walk(child) for child in item]
            return item

        return walk(value)

    def definition(self, member: model.Member,
                   previous: Optional[model.Definition] = None,
                   keep_nulls: bool = False) -> model.Definition:
        """Return a member's entry in the nested template.

        Nulls are kept for validation, where they stand for unknown values.
        """
        # One without a zone still has its variables replaced.
        standing, member = member, member.as_defined()
        dealt = {key: value.entry(member, self.start_index)
                 for key, value in self.values_in(member.zone).items()}
        properties = self.substitute(
            {key: entry for key, entry in dealt.items()
             if keep_nulls or entry is not None},
            standing if standing.is_unzoned else member)

        key = self.zone_property
        if member.zone is None:
            # A blank replaces nothing, even where a zone is required.
            blank = ((previous or {}).get('properties') or {}).get(key)
            if (blank == '' and key in self.schema.properties) or (
                    standing.is_unzoned and key in self.schema.required):
                properties.setdefault(key, '')
        elif (key in self.schema.properties and _is_blank(dealt.get(key))
              and key not in self.overrides.get(member.zone, ())):
            properties[key] = member.zone

        result: model.Definition = {'type': self.resource_type}
        if properties or self._resource_def['properties'] is not None:
            result['properties'] = properties
        if self._resource_def['metadata'] is not None:
            result['metadata'] = self._resource_def['metadata']
        return result


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _strings(child)
