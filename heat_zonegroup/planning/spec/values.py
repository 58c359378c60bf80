"""Tell the values that all members share from those dealt to each."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple, Optional, Union

from .. import model
from . import text


class MemberSchema(NamedTuple):
    """What planning needs to know about the members' resource type."""

    properties: frozenset[str] = frozenset()
    # The properties that take a string, a number or a boolean.
    scalars: frozenset[str] = frozenset()
    required: frozenset[str] = frozenset()
    # The intrinsic functions that the nested template evaluates.
    functions: frozenset[str] = frozenset()
    # OS::Heat::None, and a group of 0, accept anything.
    checked: bool = True
    # During validation, the properties whose values are only stand-ins.
    unknown: frozenset[str] = frozenset()

    def holds_function(self, value: Any) -> bool:
        """Return whether the nested stack has yet to work out a value."""
        if not self.is_collection(value):
            return isinstance(value, Mapping)
        return any(map(self.holds_function, (
            value.values() if isinstance(value, Mapping) else value)))

    def is_collection(self, value: Any) -> bool:
        """Return whether a value is a list or map, and no function call."""
        if isinstance(value, Mapping):
            return len(value) != 1 or self.functions.isdisjoint(value)
        return isinstance(value, list)


class ListValue(NamedTuple):
    """Entries dealt in turn, by member name or by number within a zone."""

    where: str
    entries: tuple[Any, ...]
    by_zone_index: bool
    # The entries as they were typed, if they came as comma-separated text.
    untrimmed: tuple[str, ...] = ()

    def position(self, member: model.Member, start_index: int) -> int:
        number = member.zone_index if self.by_zone_index else member.name
        assert number is not None
        return number - start_index

    def entry(self, member: model.Member, start_index: int) -> Any:
        position = self.position(member, start_index)
        return self.entries[position % len(self.entries)]

    def all_entries(self) -> Iterable[Any]:
        return self.entries


class MapValue(NamedTuple):
    """Entries looked up by member name."""

    where: str
    entries: Mapping[int, Any]
    untrimmed: tuple[str, ...] = ()

    def entry(self, member: model.Member, start_index: int) -> Any:
        return self.entries[member.name]

    def all_entries(self) -> Iterable[Any]:
        return self.entries.values()


class SharedValue(NamedTuple):
    where: str
    value: Any
    untrimmed: tuple[str, ...] = ()

    def entry(self, member: model.Member, start_index: int) -> Any:
        return self.value

    def all_entries(self) -> Iterable[Any]:
        return [self.value]


Value = Union[ListValue, MapValue, SharedValue]


def classify(properties: Mapping[str, Any], schema: MemberSchema,
             indexed: Collection[str], zone: Optional[str] = None,
             ) -> dict[str, Value]:
    """Decide how each property of resource_def, or of a zone, is dealt."""
    result: dict[str, Value] = {}
    for key, value in properties.items():
        where = _path(key, zone)
        untrimmed: tuple[str, ...] = ()
        if isinstance(value, text.Typed):
            untrimmed, value = tuple(value), text.trimmed(value)
        if not (schema.checked and schema.is_collection(value)
                and (key in schema.scalars or key in indexed)):
            result[key] = SharedValue(where, value, untrimmed)
        elif key in schema.unknown:
            # Entries may be missing so far, so one stands in for them all.
            entries = value.values() if isinstance(value, Mapping) else value
            result[key] = SharedValue(where, next(filter(None, entries), None))
        elif isinstance(value, Mapping):
            result[key] = MapValue(where, by_member_name(value, where))
        elif value:
            result[key] = ListValue(where, tuple(value), zone is not None,
                                    untrimmed)
        else:
            raise model.PlanError(
                f'{where} is an empty per-member list. Give it at least one '
                'entry, or leave the property out.')
    return result


def _path(key: str, zone: Optional[str]) -> str:
    section = 'resource_def' if zone is None else f'zone_settings.{zone}'
    return f'{section}.properties.{key}'


def given_lists(group_properties: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Return the lists among a group's member properties, by path."""
    sections = {None: group_properties.get('resource_def'),
                **(group_properties.get('zone_settings') or {})}
    return {_path(key, zone and str(zone).strip()): value
            for zone, section in sections.items()
            for key, value in ((section or {}).get('properties') or {}).items()
            if isinstance(value, list)}


def by_member_name(entries: Mapping[Any, Any], where: str) -> dict[int, Any]:
    result: dict[int, Any] = {}
    for key, entry in entries.items():
        name = text.number(key)
        if name is None:
            raise model.PlanError(
                f'{where} is a per-member map, but has a key that is not a '
                'member name. Members are named by whole numbers.')
        if name in result:
            raise model.PlanError(
                f'{where} has two entries for member {name}. Remove one.')
        result[name] = entry
    return result
