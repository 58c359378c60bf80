"""Schedule the timed work so that no measurement slows another.

The stock group mostly sleeps, so its long work comes first, on several
engines at once, and so does the zoned group's where Heat sets the pace.
Everything else needs the processor, and runs alone.
"""

from collections.abc import Iterator, Sequence
from concurrent import futures
import contextlib
import statistics
from typing import NamedTuple, Optional

from tools.benchmark import contender, groups, report, timings

_SLEEPING_ENGINES = 10


class _Stock(NamedTuple):
    figures: dict[timings.Work, report.Measure]
    # Left running if it has work to do in turns.
    engine: Optional[contender.Contender] = None


def rows(chosen: Sequence[timings.Series], zoned_only: bool,
         ) -> Iterator[report.Row]:
    with contextlib.ExitStack() as engines:
        with futures.ThreadPoolExecutor(_SLEEPING_ENGINES) as pool:
            stock = [None if zoned_only
                     else pool.submit(_run_stock, s, engines) for s in chosen]
            paced = [pool.submit(list, _run_zoned(s, its)) if s.is_paced
                     else None for s, its in zip(chosen, stock)]
        for series, its_stock, done in zip(chosen, stock, paced):
            yield from done.result() if done else _run_zoned(series, its_stock)


def _run_stock(series: timings.Series, engines: contextlib.ExitStack,
               ) -> _Stock:
    if not series.runs_stock:
        return _Stock(dict.fromkeys(series.targets, report.Measure(
            series.group.size, is_lower_bound=True)))
    long_work = dict.fromkeys(work.baseline or work for work in _steps(series)
                              if not work.turns)
    with contextlib.ExitStack() as own:
        stock = own.enter_context(
            contender.started(groups.STOCK, series.group))
        figures = {work: _once(work, stock) for work in long_work}
        if not any(work.turns for work in series.targets):
            return _Stock(figures)
        engines.push(own.pop_all())
        return _Stock(figures, stock)


def _run_zoned(series: timings.Series, stock: Optional[futures.Future[_Stock]],
               ) -> Iterator[report.Row]:
    ours: dict[timings.Work, report.Measure] = {}
    in_turns = {}
    with contender.started(groups.ZONED, series.group) as zoned:
        for work in _steps(series):
            if not work.turns:
                ours[work] = _once(work, zoned)
            elif stock and (engine := stock.result().engine):
                in_turns[work], ours[work] = _in_turns(work, engine, zoned)
            else:
                ours[work], = _in_turns(work, zoned)
    theirs = {**(stock.result().figures if stock else {}), **in_turns}
    for work, target in series.targets.items():
        yield report.Row(f'{series.title}: {work.label}', target,
                         theirs.get(work.baseline or work), ours[work])


def _steps(series: timings.Series) -> list[timings.Work]:
    return list(dict.fromkeys([timings.CREATE, *series.targets]))


def _once(work: timings.Work, engine: contender.Contender) -> report.Measure:
    measure = engine.measure(work.run)
    engine.confirm_size()
    return measure


def _in_turns(work: timings.Work, *engines: contender.Contender,
              ) -> list[report.Measure]:
    samples = [[engine.measure(work.run) for engine in engines]
               for _ in range(work.turns)]
    return [report.Measure(statistics.median(m.seconds for m in own),
                           statistics.mean(m.cpu_seconds for m in own),
                           own[-1].peak_mib) for own in zip(*samples)]
