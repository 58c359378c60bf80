"""Runs the user's command against the cloud."""

import contextlib
import os
import subprocess

import psutil

from tools.cloud import layout, processes

_GRACE = 2


def run(command: list[str], cloud: layout.Layout,
        supervisor: processes.Supervisor) -> int:
    """Return the command's status, as a shell would report it."""
    # The command stays in our process group, so that it can use the terminal.
    process = subprocess.Popen(command, env=_environment(cloud))
    try:
        while process.poll() is None:
            supervisor.check()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
    finally:
        if process.poll() is None:
            _stop(psutil.Process(process.pid))
    status = process.returncode
    return status if status >= 0 else 128 - status


def _environment(cloud: layout.Layout) -> dict[str, str]:
    # OS_CLOUD and its like would send the command to another cloud. These
    # belong to the test runner.
    kept = ('OS_TEST_', 'OS_STDOUT_', 'OS_STDERR_', 'OS_LOG_', 'OS_DEBUG')
    environment = {name: value for name, value in os.environ.items()
                   if name.startswith(kept) or not name.startswith('OS_')}
    direct = environment.get('no_proxy') or environment.get('NO_PROXY')
    environment['no_proxy'] = ','.join(filter(None, [direct, layout.HOST]))
    return environment | cloud.variables()


def _stop(process: psutil.Process) -> None:
    family = [process, *process.children(recursive=True)]
    for member in family:
        with contextlib.suppress(psutil.NoSuchProcess):
            member.terminate()
    for member in psutil.wait_procs(family, timeout=_GRACE)[1]:
        with contextlib.suppress(psutil.NoSuchProcess):
            member.kill()
