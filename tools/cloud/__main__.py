"""Start a throw-away OpenStack cloud on loopback, run COMMAND, and stop it.

COMMAND gets the OS_* variables of a non-admin user. Without one, the cloud
stays up until it is interrupted, and the variables are printed.
"""

import argparse
import contextlib
import pathlib
import shlex
import shutil
import signal
import socketserver
import sys
import tempfile
import threading
import time
import typing

from tools.cloud import (
    command,
    control,
    layout,
    mariadb,
    processes,
    rabbitmq,
    services,
)

_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)


class _Interrupted(BaseException):
    def __init__(self, number: int) -> None:
        self.status = 128 + number


def _ignore_signals() -> None:
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def _interrupt(number: int, frame: object) -> None:
    # A second signal must not cut the clean-up short.
    _ignore_signals()
    raise _Interrupted(number)


def _say(message: object) -> None:
    print(f'cloud: {message}', file=sys.stderr, flush=True)


def _serve(stack: contextlib.ExitStack,
           server: socketserver.BaseServer) -> None:
    stack.enter_context(server)
    threading.Thread(target=server.serve_forever, daemon=True).start()


def _stay_up(cloud: layout.Layout,
             supervisor: processes.Supervisor) -> typing.NoReturn:
    print('\n'.join(f'export {name}={shlex.quote(value)}'
                    for name, value in cloud.variables().items()), flush=True)
    _say('press Ctrl-C to stop')
    while True:
        supervisor.check()
        time.sleep(0.5)


def _run(directory: pathlib.Path, arguments: list[str]) -> int:
    began = time.monotonic()
    with contextlib.ExitStack() as stack:
        cloud = layout.Layout(directory, layout.reserve_ports(stack))
        supervisor = processes.Supervisor(directory)
        stack.callback(supervisor.close)
        stack.callback(_ignore_signals)
        running = services.Services(cloud, supervisor)
        _serve(stack, control.Server(cloud, supervisor, running))
        running.start()
        _say(f'ready after {time.monotonic() - began:.0f} s')

        if arguments:
            return command.run(arguments, cloud, supervisor)
        with contextlib.suppress(_Interrupted):
            _stay_up(cloud, supervisor)
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(
        prog='python -m tools.cloud', usage='%(prog)s [-h] [COMMAND ...]',
        description=__doc__)
    parser.add_argument(
        'command', nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    arguments = parser.parse_args().command
    if arguments[:1] == ['--']:
        del arguments[0]

    if arguments and not shutil.which(arguments[0]):
        _say(f'{arguments[0]}: command not found')
        return 127
    missing = [backend.PACKAGE for backend in (mariadb, rabbitmq)
               if not backend.is_installed()]
    if missing:
        _say(f'install these Debian packages first: {" ".join(missing)}')
        return 1

    directory = pathlib.Path(tempfile.mkdtemp(prefix='zonegroup-cloud-'))
    _say(f'starting in {directory}')
    status = 1
    try:
        for number in _SIGNALS:
            signal.signal(number, _interrupt)
        status = _run(directory, arguments)
    except _Interrupted as interruption:
        status = interruption.status
    except layout.CloudError as error:
        _say(error)
    finally:
        if status:
            _say(f'the logs are in {directory / "log"}')
        else:
            shutil.rmtree(directory, ignore_errors=True)
    return status


if __name__ == '__main__':
    sys.exit(main())
