"""Print the benchmark's tables as Markdown."""

import argparse
from collections.abc import Collection, Iterator

from tools.benchmark import planning, report, runner, timings, zone_edits

_OTHER_TABLES = ('edits', 'planner')


def _names() -> list[str]:
    series = list(timings.series(100))
    return [*dict.fromkeys(s.part for s in series), *_OTHER_TABLES,
            *(f'{s.part}:{work.name}' for s in series for work in s.targets)]


def _select(size: int, names: Collection[str]) -> Iterator[timings.Series]:
    for series in timings.series(size):
        targets = {work: target for work, target in series.targets.items()
                   if series.part in names
                   or f'{series.part}:{work.name}' in names}
        if targets:
            yield series._replace(targets=targets)


def main() -> None:
    known = _names()
    parser = argparse.ArgumentParser(prog='benchmark', description=__doc__)
    parser.add_argument('--size', type=int, default=100,
                        help='members in a group (default: %(default)s); '
                             '"large" has ten times as many')
    parser.add_argument('--zoned-only', action='store_true',
                        help='do not time the stock group')
    parser.add_argument('names', nargs='*', metavar='PART[:ROW]',
                        help=f'run only these: {", ".join(known)}')
    args = parser.parse_args()
    names = args.names or known
    if unknown := set(names).difference(known):
        parser.error(f'no such part or row: {", ".join(sorted(unknown))}')
    if args.size < 4:
        parser.error('--size must be at least 4')

    if chosen := list(_select(args.size, names)):
        report.print_timings(runner.rows(chosen, args.zoned_only))
    if 'edits' in names:
        report.print_table(
            ['Servers destroyed (spread after)', *zone_edits.COLUMNS],
            zone_edits.rows())
    if 'planner' in names:
        report.print_table(
            ['Planning', *(f'{n:,} members' for n in planning.SIZES)],
            planning.rows())


if __name__ == '__main__':
    main()
