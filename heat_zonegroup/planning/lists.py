"""Keep each member with its own entry while lists are edited.

A list is dealt by position, so dropping or inserting an entry shifts the
rest to other members. These rules compare what each member holds with what it
would get, to tell whose entry has gone and to refuse a shift.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
import json
from typing import Any, Optional

from . import model
from .spec import definitions, text, values

# Comma-separated text has no null, so people leave the entry blank.
_PLACEHOLDERS = (None, '', definitions.PLACEHOLDER)


def lengths(spec: definitions.MemberSpec) -> dict[str, int]:
    """Return the length of each per-member list, by its path."""
    return {value.where: len(value.entries)
            for value in spec.all_values()
            if isinstance(value, values.ListValue)}


class _Edit:
    """A per-member list, as the members were dealt it and as it is now."""

    def __init__(self, key: str, value: values.ListValue,
                 members: Sequence[model.Member], observed: model.Observed,
                 spec: definitions.MemberSpec) -> None:
        self.value = value
        self.members = members
        self._spec = spec
        self._old_start = observed.layout.start_index
        self._held = {m.name: observed.properties_of(m.name).get(key)
                      for m in members}
        old = values.given_lists(observed.last_properties).get(value.where, ())
        # The layout knows of updates that failed, but holds no values.
        self.old_length = observed.layout.list_lengths.get(value.where,
                                                           len(old))
        self._old_entries = _keys([*map(text.trimmed, old), *old,
                                   *self._held.values()])
        self._entries = _keys([*value.entries, *value.untrimmed])

    def gives_another_entry(self, member: model.Member) -> bool:
        entry = self.value.entry(member, self._spec.start_index)
        return self._spec.substitute(entry, member) not in (
            self._held[member.name], text.trimmed(self._held[member.name]))

    def is_edited_in_place(self, member: model.Member) -> bool:
        """Return whether a value new to the list has a member's position."""
        position = self.value.position(member, self._spec.start_index)
        return (0 <= position < len(self.value.entries)
                and _key(self.value.entries[position])
                not in self._old_entries)

    def had_one_entry_each(self) -> bool:
        return (len(_keys(self._held.values())) == len(self.members)
                and all(0 <= self.value.position(m, self._old_start)
                        < self.old_length for m in self.members))

    def has_lost_entry_of(self, member: model.Member) -> bool:
        entry = self.value.entry(member, self._spec.start_index)
        return (self.gives_another_entry(member)
                and _key(self._held[member.name]) not in self._entries
                and (entry in _PLACEHOLDERS
                     or not self.is_edited_in_place(member)))


def _edits(members: Iterable[model.Member], observed: model.Observed,
           spec: definitions.MemberSpec) -> Iterator[_Edit]:
    readers: dict[str, tuple[str, values.ListValue, list[model.Member]]] = {}
    for member in map(model.Member.as_defined, members):
        for key, value in spec.values_in(member.zone).items():
            # A member of a stock group has no number within its zone yet.
            if isinstance(value, values.ListValue) and not (
                    value.by_zone_index and member.zone_index is None):
                readers.setdefault(value.where, (key, value, []))[2].append(
                    member)
    return (_Edit(*reader, observed, spec)
            for reader in readers.values())


def _full_members(observed: model.Observed) -> list[model.Member]:
    return sorted(m.as_defined() for m in observed.layout.members.values()
                  if not m.temporary and m.name in observed.definitions)


def lost_own_entry(observed: model.Observed, spec: definitions.MemberSpec,
                   ) -> set[int]:
    """Return the members whose entry has left a per-member list or map."""
    members = _full_members(observed)
    lost = {m.name for m in members if spec.map_without(m)}
    for edit in _edits(members, observed, spec):
        if edit.had_one_entry_each():
            lost.update(m.name for m in edit.members
                        if edit.has_lost_entry_of(m))
    return lost


def lost_shared_entry(observed: model.Observed, spec: definitions.MemberSpec,
                      ) -> dict[int, str]:
    """Return the members whose entry has left a list or map passed whole.

    Such a list, at any depth of a property, has one distinct entry for each
    member in order of name, as a companion group's refs do. Each member comes
    with the path of that property.
    """
    members = _full_members(observed)
    names = [str(member.name) for member in members]
    lost = {}
    for rank, member in enumerate(members):
        held = observed.properties_of(member.name)
        for key, value in spec.values_in(member.zone).items():
            if not (isinstance(value, values.SharedValue)
                    and isinstance(value.value, (list, Mapping))
                    and value.value != held.get(key)):
                continue
            new = spec.substitute(value.value, member)
            if _drops_entry(held.get(key), new, rank, names):
                lost[member.name] = value.where
    return lost


def _drops_entry(old: Any, new: Any, rank: int, names: Sequence[str]) -> bool:
    if old == new:
        return False
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        if len(old) == len(names) and old.keys() == set(names):
            return names[rank] not in new
        pairs = [(old[key], new[key]) for key in old.keys() & new.keys()]
    elif isinstance(old, list) and isinstance(new, list):
        own = _position_of_rank(old, rank, len(names))
        if own is not None and len(_used(new)) < len(names):
            return old[own] not in new and (
                own >= len(new) or new[own] in (*_PLACEHOLDERS, *old))
        pairs = list(zip(old, new))
    else:
        return False
    return any(_drops_entry(*pair, rank, names) for pair in pairs)


def _position_of_rank(entries: Sequence[Any], rank: int, size: int,
                      ) -> Optional[int]:
    """Return where a member's entry is, if the list has one for each."""
    used = _used(entries)
    one_each = len(used) == size == len(_keys(entries[i] for i in used))
    return used[rank] if one_each else None


def _used(entries: Sequence[Any]) -> list[int]:
    return [position for position, entry in enumerate(entries)
            if entry not in _PLACEHOLDERS]


def check_entries_stay(survivors: Iterable[model.Member],
                       observed: model.Observed, spec: definitions.MemberSpec,
                       ) -> None:
    """Refuse a new length or start_index that shifts entries to others."""
    old_start, new_start = (observed.layout.start_index,
                            spec.start_index)
    for edit in _edits(survivors, observed, spec):
        value = edit.value
        length = len(value.entries)
        resized = edit.old_length not in (0, length) and length > 1
        for member in filter(edit.gives_another_entry, edit.members):
            if value.entry(member, new_start) not in (
                    None, value.entry(member, old_start)):
                raise model.PlanError(
                    f'Changing start_index from {old_start} to {new_start} '
                    f'would give member {member.name} another entry of '
                    f'{value.where}. Shift that list by as many places in '
                    'the same update, or make it a map.')
            if resized and not edit.is_edited_in_place(member):
                raise model.PlanError(
                    f'{value.where} goes from {edit.old_length} to {length} '
                    f'entries, which would give member {member.name} another '
                    'one. Keep null or DELETED in place of a removed entry, '
                    'write the list out with an entry for every member, or '
                    'make it a map.')


def keep_untrimmed(member: model.Member, definition: model.Definition,
                   observed: model.Observed, spec: definitions.MemberSpec,
                   ) -> model.Definition:
    """Return a survivor's definition with no change that only trims it."""
    member = member.as_defined()
    held = observed.properties_of(member.name)
    kept = {}
    for key, value in spec.values_in(member.zone).items():
        if not value.untrimmed or key not in held:
            continue
        if text.trimmed(held[key]) == definition['properties'].get(key):
            kept[key] = held[key]
        elif isinstance(value, values.ListValue) and list(value.untrimmed) == (
                values.given_lists(observed.last_properties).get(value.where)):
            # A last comma made the list longer, and so dealt it differently.
            entry = value._replace(entries=value.untrimmed).entry(
                member, spec.start_index)
            if spec.substitute(entry, member) == held[key]:
                kept[key] = held[key]
    if not kept:
        return definition
    return {**definition, 'properties': {**definition['properties'], **kept}}


def _key(entry: Any) -> str:
    """Return a hashable stand-in for an entry, which may be a list or map."""
    return json.dumps(entry, sort_keys=True)


def _keys(entries: Iterable[Any]) -> set[str]:
    return set(map(_key, entries))
