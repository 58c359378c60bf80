"""Read names and numbers as people type them, and write them back."""

from collections.abc import Collection, Iterable, Mapping
import difflib
import itertools
from typing import Any, Optional

from .. import model

MAX_NAME_LENGTH = 255
MAX_DIGITS = 18
_MAX_LISTED = 8


class Typed(list[str]):
    """The entries of comma-separated text, spaces and all."""


def trimmed(value: Any) -> Any:
    """Return text, or a list of it, without stray spaces or a last comma."""
    if isinstance(value, list):
        entries = list(map(trimmed, value))
        return entries[:-1] if entries[-1:] == [''] else entries
    return value.strip() if isinstance(value, str) else value


def name(value: Any, where: str) -> str:
    """Return a name without its surrounding spaces; null reads as blank."""
    # Heat has often made text of the boolean that YAML made of a name.
    if (isinstance(value, (list, Mapping))
            or str(value).strip().lower() in ('true', 'false')):
        raise model.PlanError(
            f'{where}: expected a name, but found a list, a map or a '
            'boolean. Quote names such as "no" and "on".')
    result = '' if value is None else str(value).strip()
    if len(result) > MAX_NAME_LENGTH:
        raise model.PlanError(
            f'{where}: a name may have at most {MAX_NAME_LENGTH} characters.')
    return result


def names(values: Any, where: str, limit: Optional[int] = None,
          ) -> tuple[str, ...]:
    """Return the names in a list or comma-separated text, less blanks."""
    if not isinstance(values, list):
        values = values.split(',') if isinstance(values, str) else [values]
    result = tuple(filter(None, (name(value, where) for value in values)))
    if limit is not None and len(result) > limit:
        raise model.PlanError(
            f'{where} has {len(result)} entries; the limit is {limit}.')
    return result


def number(value: Any) -> Optional[int]:
    """Return the whole number that a value spells, if it spells one."""
    digits = str(value).strip().removesuffix('.0')
    spells_one = digits.isdecimal() and len(digits) <= MAX_DIGITS
    return int(digits) if spells_one else None


def member_names(values: Any, where: str) -> frozenset[int]:
    result = set()
    for entry in names(values, where):
        member = number(entry)
        if member is None:
            raise model.PlanError(
                f'{where}: "{entry}" is not a member name. Members are named '
                'by whole numbers, such as 0 or "12".')
        result.add(member)
    return frozenset(result)


def suggestion(word: str, known: Collection[str]) -> str:
    """Return a sentence that offers what a misspelt word should be."""
    close = difflib.get_close_matches(word, known, n=1)
    if close:
        return f'Did you mean "{close[0]}"?'
    return f'Choose from: {listing(sorted(known))}.'


def listing(items: Iterable[str]) -> str:
    """Join items with commas, cutting a long list short."""
    head = list(itertools.islice(items, _MAX_LISTED + 1))
    if len(head) > _MAX_LISTED:
        head[-1] = '...'
    return ', '.join(head) or 'none'


def members(chosen: Iterable[int]) -> str:
    """Return a phrase such as "member 3" or "members 0-2, 7"."""
    ordered = sorted(chosen)
    runs = ([name for _, name in run] for _, run in itertools.groupby(
        enumerate(ordered), key=lambda item: item[1] - item[0]))
    spans = (f'{run[0]}-{run[-1]}' if run[1:] else str(run[0]) for run in runs)
    return f'member{"s" if ordered[1:] else ""} {listing(spans)}'
