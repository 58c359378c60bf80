"""One group on an engine of its own, and the work that can be timed on it."""

from collections.abc import Callable, Iterator
import contextlib
import sqlite3
import time
from typing import Any

import psutil

from tools import stacks
from tools.benchmark import groups, report
from tools.sandbox import process

_TIMEOUT_SECONDS = 1800
_POLL_SECONDS = 0.005


class Contender:
    """Waits by reading Heat's database, which costs the engine nothing."""

    _stack: stacks.Stack

    def __init__(self, name: str, group: groups.Group,
                 sandbox: process.Sandbox, database: sqlite3.Connection,
                 ) -> None:
        self.group = group
        self._name = name
        self._heat = sandbox.client()
        self._engine = psutil.Process(sandbox.pid)
        self._database = database

    def measure(self, work: Callable[['Contender'], Any]) -> report.Measure:
        cpu, started = self._cpu_seconds(), time.perf_counter()
        work(self)
        return report.Measure(time.perf_counter() - started,
                              self._cpu_seconds() - cpu, self._peak_mib())

    def create(self) -> None:
        self._stack = stacks.Stack.create(self._heat, expect=None,
                                          **self._request())
        self._wait_for('CREATE')

    def update(self, converge: bool = False, **changes: Any) -> None:
        self.group = self.group._replace(**changes)
        self._stack.update(expect=None, converge=converge, **self._request())
        self._wait_for('UPDATE')

    def signal(self) -> None:
        """Scale up; Heat adds the policy's event once the group is done."""
        self._stack.signal('grow')
        self._first_row("SELECT 1 FROM event WHERE stack_id = ? AND "
                        "resource_name = 'grow' AND "
                        "resource_action = 'SIGNAL'")
        self.group = self.group._replace(size=self.group.size + 1)

    def check(self) -> None:
        self._heat.actions.check(self._stack.path)
        self._wait_for('CHECK')

    def suspend(self) -> None:
        self._heat.actions.suspend(self._stack.path)
        self._wait_for('SUSPEND')

    def delete(self) -> None:
        self._heat.stacks.delete(self._stack.path)
        self._wait_for('DELETE')
        self.group = self.group._replace(size=0)

    def validate(self) -> None:
        self._heat.stacks.validate(**self._request(size=self.group.size + 1))

    def dry_run(self) -> None:
        # The stock group cannot dry-run an added template member.
        self._stack.dry_run(**self._request(size=self.group.size - 1))

    def outputs(self) -> None:
        self._stack.outputs()

    def confirm_size(self) -> None:
        """Refuse the time of work that ended before its outcome."""
        if self.group.size:
            size = len(self._stack.outputs()['ids'])
            if size != self.group.size:
                raise stacks.UnexpectedOutcome(
                    f'{size} members instead of {self.group.size}')

    def _request(self, **changes: Any) -> dict[str, Any]:
        return self.group._replace(**changes).request(self._name)

    def _wait_for(self, action: str) -> None:
        status, reason = self._first_row(
            "SELECT status, status_reason FROM stack WHERE id = ? AND "
            "action = ? AND status != 'IN_PROGRESS'", action)
        if status != 'COMPLETE':
            raise stacks.UnexpectedOutcome(f'{action}_{status}: {reason}')

    def _first_row(self, query: str, *values: str) -> Any:
        started = time.monotonic()
        while not (rows := self._database.execute(
                query, (self._stack.id, *values)).fetchall()):
            waited = time.monotonic() - started
            if waited > _TIMEOUT_SECONDS:
                raise TimeoutError(f'Gave up waiting after {waited:.0f} s')
            time.sleep(max(_POLL_SECONDS, waited / 1000))
        return rows[0]

    def _cpu_seconds(self) -> float:
        return float(sum(self._engine.cpu_times()[:2]))

    def _peak_mib(self) -> float:
        with open(f'/proc/{self._engine.pid}/status') as status:
            return next(int(line.split()[1]) / 1024 for line in status
                        if line.startswith('VmHWM'))


@contextlib.contextmanager
def started(name: str, group: groups.Group) -> Iterator[Contender]:
    """Start an engine with Heat's sleeps intact."""
    options = {'DEFAULT': {'max_resources_per_stack': -1,
                           'rpc_response_timeout': _TIMEOUT_SECONDS}}
    with process.Sandbox(time_scale=1, options=options) as sandbox:
        database = sqlite3.connect(sandbox.directory / 'heat.db', timeout=60,
                                   check_same_thread=False)
        with contextlib.closing(database):
            yield Contender(name, group, sandbox, database)
