"""Print the benchmark's tables as Markdown."""

import argparse
from collections.abc import Iterable, Sequence

from tools.benchmark import groups, planning, runner, timings, zone_edits

_TABLES = (*timings.SCENARIOS, 'edits', 'planner')


def _print_table(heading: Sequence[str], rows: Iterable[Sequence[str]],
                 ) -> None:
    print(f'\n| {" | ".join(heading)} |\n{"|---" * len(heading)}|')
    for row in rows:
        print(f'| {" | ".join(row)} |', flush=True)


def _cells(row: runner.Row) -> list[str]:
    label, measures = row
    stock, zoned = measures[groups.STOCK], measures[groups.ZONED]
    seconds = [f'{measures[name].seconds:.3g} s' if name in measures else ''
               for name in groups.CONTENDERS]
    return [label, *seconds,
            f'{stock.seconds / zoned.seconds:.2f}x',
            f'{zoned.cpu_seconds / stock.cpu_seconds:.2f}',
            f'{zoned.peak_mib / stock.peak_mib:.2f}']


def main() -> None:
    parser = argparse.ArgumentParser(prog='benchmark', description=__doc__)
    parser.add_argument('--quick', action='store_true',
                        help='use groups of 8 members instead of 100')
    parser.add_argument('tables', nargs='*', metavar='PART',
                        help=f'run only these: {", ".join(_TABLES)}')
    args = parser.parse_args()
    chosen = args.tables or _TABLES
    if unknown := set(chosen).difference(_TABLES):
        parser.error(f'no such part: {", ".join(unknown)}')

    if scenarios := [s for name, s in timings.SCENARIOS.items()
                     if name in chosen]:
        _print_table(
            ['Work', 'Stock', 'Zoned', 'Workaround', 'Speed-up',
             'CPU, zoned/stock', 'Memory, zoned/stock'],
            (_cells(row) for scenario in scenarios
             for row in scenario(8 if args.quick else 100)))
    if 'edits' in chosen:
        _print_table(['Servers destroyed (spread after)', *zone_edits.COLUMNS],
                     zone_edits.rows())
    if 'planner' in chosen:
        _print_table(['Planning', *(f'{n:,} members' for n in planning.SIZES)],
                     planning.rows())


if __name__ == '__main__':
    main()
