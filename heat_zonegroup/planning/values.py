"""Tell the values that all members share from those dealt to each."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, Optional, Union

from . import model, text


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

    def entry(self, member: model.Member, start_index: int) -> Any:
        number = member.zone_index if self.by_zone_index else member.name
        assert number is not None
        return self.entries[(number - start_index) % len(self.entries)]

    def labelled_entries(self) -> dict[str, Any]:
        return {f'entry {position} of {self.where}': entry
                for position, entry in enumerate(self.entries, 1)}


class MapValue(NamedTuple):
    """Entries looked up by member name."""

    where: str
    entries: Mapping[int, Any]

    def entry(self, member: model.Member, start_index: int) -> Any:
        return self.entries[member.name]

    def labelled_entries(self) -> dict[str, Any]:
        return {f'the entry for member {name} in {self.where}': entry
                for name, entry in self.entries.items()}


class SharedValue(NamedTuple):
    where: str
    value: Any

    def entry(self, member: model.Member, start_index: int) -> Any:
        return self.value

    def labelled_entries(self) -> dict[str, Any]:
        return {self.where: self.value}


Value = Union[ListValue, MapValue, SharedValue]


def classify(properties: Mapping[str, Any], schema: MemberSchema,
             indexed: Collection[str], zone: Optional[str] = None,
             ) -> dict[str, Value]:
    """Decide how each property of resource_def, or of a zone, is dealt."""
    section = 'resource_def' if zone is None else f'zone_settings.{zone}'
    result: dict[str, Value] = {}
    for key, value in properties.items():
        where = f'{section}.properties.{key}'
        if not (schema.checked and schema.is_collection(value)
                and (key in schema.scalars or key in indexed)):
            result[key] = SharedValue(where, value)
        elif key in schema.unknown:
            # Entries may be missing so far, so one stands in for them all.
            entries = value.values() if isinstance(value, Mapping) else value
            result[key] = SharedValue(where, next(filter(None, entries), None))
        elif isinstance(value, Mapping):
            result[key] = MapValue(where, by_member_name(value, where))
        elif value:
            result[key] = ListValue(where, tuple(value), zone is not None)
        else:
            raise model.PlanError(
                f'{where} is an empty per-member list. Give it at least one '
                'entry, or leave the property out.')
    return result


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
