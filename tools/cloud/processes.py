"""Starts, watches and stops the cloud's processes.

mirakuru would save only the Popen call: its children inherit the whole
environment, and outlive a parent that is killed.
"""

import collections.abc
import contextlib
import os
import pathlib
import signal
import subprocess
import threading
import time

from tools.cloud import layout

Command = collections.abc.Sequence[str]

# Only a hang gets this far: a process that dies is noticed at once.
_TIMEOUT = 300
_POLL_INTERVAL = 0.1

# Each command leads a process group, which also holds a shell that waits on
# our pipe. The shell ends the group if we die without cleaning up, and keeps
# the group's ID from being reused before we have signalled it.
_TETHER = '''
exec 3<&0 </dev/null
(read -r _ <&3; kill -KILL 0) &
exec "$@" 3<&-
'''


class Supervisor:
    """Owns named processes. Any thread may call any method."""

    def __init__(self, directory: pathlib.Path) -> None:
        self._directory = directory
        self.logs = directory / 'log'
        self.logs.mkdir()
        self._lock = threading.RLock()
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._services: set[str] = set()
        self._closed = False

    def start(self, name: str, command: Command,
              environment: dict[str, str] | None = None) -> None:
        """Start a service, which has to stay up until it is killed."""
        with self._lock:
            self._spawn(name, command, environment or {})
            self._services.add(name)

    def run(self, name: str, command: Command) -> None:
        """Run a job, which has to succeed."""
        with self._lock:
            process = self._spawn(name, command, {})
        self.wait_for(name, lambda: process.poll() is not None)
        if process.returncode:
            raise self._failure(name)
        self.kill(name)

    def kill(self, name: str) -> None:
        """End a process and its children. Their state is of no value."""
        with self._lock:
            self._services.discard(name)
            process = self._processes.pop(name, None)
            if process is not None:
                _kill_group(process)
                process.communicate()

    def is_running(self, name: str) -> bool:
        with self._lock:
            return name in self._services

    def check(self) -> None:
        """Raise if a service has died."""
        with self._lock:
            self._check_open()
            for name in self._services:
                if self._processes[name].poll() is not None:
                    raise self._failure(name)

    def wait_for(self, what: str,
                 condition: collections.abc.Callable[[], object]) -> None:
        deadline = time.monotonic() + _TIMEOUT
        while not condition():
            self.check()
            if time.monotonic() > deadline:
                raise layout.CloudError(
                    f'gave up waiting for {what} after {_TIMEOUT} s')
            time.sleep(_POLL_INTERVAL)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            # All at once, or the logs end in complaints about lost peers.
            for process in self._processes.values():
                _kill_group(process)
            for name in list(self._processes):
                self._processes.pop(name).communicate()
            self._services.clear()

    def _check_open(self) -> None:
        if self._closed:
            raise layout.CloudError('the cloud is stopping')

    def _spawn(self, name: str, command: Command,
               environment: dict[str, str]) -> subprocess.Popen[bytes]:
        self._check_open()
        # Nothing but PATH is inherited: a proxy or an OS_* variable would
        # point a service away from this cloud.
        base = {
            'PATH': os.environ.get('PATH', os.defpath),
            'HOME': str(self._directory),
            'TMPDIR': str(self._directory),
            'LC_ALL': 'C.UTF-8',
        }
        with open(self._log(name), 'ab') as log:
            process = subprocess.Popen(
                ['sh', '-c', _TETHER, name, *command],
                cwd=self._directory, env=base | environment,
                stdin=subprocess.PIPE, stdout=log, stderr=log,
                start_new_session=True)
        self._processes[name] = process
        return process

    def _log(self, name: str) -> pathlib.Path:
        return self.logs / f'{name}.log'

    def _failure(self, name: str) -> layout.CloudError:
        lines = self._log(name).read_text(errors='replace').splitlines()
        return layout.CloudError('\n    '.join(
            [f'{name} failed. Its log ends with:', *lines[-20:]]))


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
