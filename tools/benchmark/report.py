"""Print measurements as Markdown tables."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Optional

# The target of work that need only keep up with the stock group.
PARITY = 0.9
_UNNOTICED_SECONDS = 0.005


class Measure(NamedTuple):
    seconds: float
    cpu_seconds: Optional[float] = None
    peak_mib: Optional[float] = None
    is_lower_bound: bool = False


class Row(NamedTuple):
    label: str
    target: float
    stock: Optional[Measure]
    zoned: Measure


def print_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f'\n| {" | ".join(heading)} |\n{"|---" * len(heading)}|', flush=True)
    for row in rows:
        print(f'| {" | ".join(row)} |', flush=True)


def print_timings(rows: Iterable[Row]) -> None:
    print_table(['Work', 'Stock', 'Zoned', 'Speed-up', 'Target', 'Met',
                 'CPU, zoned/stock', 'Memory, zoned/stock'], map(_cells, rows))


def _cells(row: Row) -> list[str]:
    label, target, stock, zoned = row
    if stock is None:
        return [label, '', _time(zoned), '', f'{target:g}x', '', '', '']
    at_least = '≥ ' if stock.is_lower_bound else ''
    speed_up = stock.seconds / zoned.seconds
    if speed_up >= target:
        met = 'yes'
    elif (target == PARITY
          and zoned.seconds - stock.seconds <= _UNNOTICED_SECONDS):
        met = 'within 5 ms'
    else:
        met = '**no**'
    return [label, at_least + _time(stock), _time(zoned),
            f'{at_least}{speed_up:.2f}x', f'{target:g}x', met,
            _ratio(zoned.cpu_seconds, stock.cpu_seconds),
            _ratio(zoned.peak_mib, stock.peak_mib)]


def _time(measure: Measure) -> str:
    seconds = measure.seconds
    if seconds < 0.1:
        return f'{seconds * 1000:.3g} ms'
    return f'{seconds:.3g} s' if seconds < 100 else f'{seconds:.0f} s'


def _ratio(zoned: Optional[float], stock: Optional[float]) -> str:
    return f'{zoned / stock:.2f}' if zoned and stock else ''
