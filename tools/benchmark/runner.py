"""Time one piece of work on every contender's own engine."""

from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
import contextlib
import statistics
import time
from typing import Any, NamedTuple

import psutil

from tools import stacks
from tools.benchmark import groups
from tools.sandbox import process

TIMEOUT_SECONDS = 3600
REPEATS = 21


class Measure(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float


Row = tuple[str, dict[str, Measure]]


class Contender:
    """One engine with Heat's sleeps intact, and one stack on it."""

    stack: stacks.Stack

    def __init__(self, name: str, sandbox: process.Sandbox) -> None:
        self.name = name
        self.heat = sandbox.client()
        self._engine = psutil.Process(sandbox.pid)

    def measure(self, work: Callable[['Contender'], Any]) -> Measure:
        cpu, started = self._cpu_seconds(), time.perf_counter()
        work(self)
        return Measure(time.perf_counter() - started,
                       self._cpu_seconds() - cpu, self._peak_mib())

    def _cpu_seconds(self) -> float:
        return float(sum(self._engine.cpu_times()[:2]))

    def _peak_mib(self) -> float:
        with open(f'/proc/{self._engine.pid}/status') as status:
            return next(int(line.split()[1]) / 1024 for line in status
                        if line.startswith('VmHWM'))


class Race:
    """A group on each contender, taken through the same changes."""

    def __init__(self, title: str, contenders: Sequence[Contender],
                 group: groups.Group) -> None:
        self._title = title
        self._contenders = contenders
        self._group = group

    def _together(self, label: str, work: Callable[[Contender], Any]) -> Row:
        """Run work that mostly waits on all the engines at once."""
        with futures.ThreadPoolExecutor(len(self._contenders)) as pool:
            running = {c.name: pool.submit(c.measure, work)
                       for c in self._contenders}
        return (f'{self._title}: {label}',
                {name: done.result() for name, done in running.items()})

    def _in_turn(self, label: str, work: Callable[[Contender], Any]) -> Row:
        """Take the median of short work, alternating between the engines."""
        samples = [[c.measure(work) for c in self._contenders]
                   for _ in range(REPEATS)]
        return f'{self._title}: {label}', {
            c.name: Measure(statistics.median(m.seconds for m in own),
                            statistics.mean(m.cpu_seconds for m in own),
                            own[-1].peak_mib)
            for c, own in zip(self._contenders, zip(*samples))}

    def create(self) -> Row:
        def work(c: Contender) -> None:
            c.stack = stacks.Stack.create(c.heat, timeout=TIMEOUT_SECONDS,
                                          **self._group.request(c.name))
        return self._together('create', work)

    def update(self, label: str, converge: bool = False,
               **changes: Any) -> Row:
        self._group = self._group._replace(**changes)
        return self._together(label, lambda c: c.stack.update(
            converge=converge, **self._group.request(c.name)))

    def signal(self) -> Row:
        def work(c: Contender) -> None:
            nested = c.stack.nested('group')
            c.stack.signal('grow')
            nested.wait_for_action('UPDATE')
        return self._together('signal one more', work)

    def delete(self) -> Row:
        return self._together('delete', lambda c: c.stack.delete())

    def queries(self) -> Iterator[Row]:
        grown = self._group._replace(size=self._group.size + 1)
        # The stock group cannot dry-run an added template member.
        shrunk = self._group._replace(size=self._group.size - 1)
        yield self._in_turn('validate', lambda c: c.heat.stacks.validate(
            **grown.request(c.name)))
        yield self._in_turn('dry run', lambda c: c.stack.dry_run(
            **shrunk.request(c.name)))
        yield self._in_turn('outputs', lambda c: c.stack.outputs())


@contextlib.contextmanager
def race(title: str, group: groups.Group,
         names: Sequence[str] = groups.CONTENDERS) -> Iterator[Race]:
    options = {'DEFAULT': {'max_resources_per_stack': -1,
                           'rpc_response_timeout': TIMEOUT_SECONDS}}
    with contextlib.ExitStack() as sandboxes:
        yield Race(title, [
            Contender(name, sandboxes.enter_context(
                process.Sandbox(time_scale=1, options=options)))
            for name in names], group)
