"""Lets a command that runs under ``python -m tools.cloud`` crash an engine.

    engine = engines.kill_holder(stack_id, 'group')
    self.addCleanup(engines.start, engine)

Whatever else the engine was doing dies with it, so nothing else should be
using the cloud.
"""

import json
import os
import socket

from tools.cloud import layout


def available() -> bool:
    """Tell whether the cloud in use is one whose engines we may kill."""
    return bool(os.environ.get(layout.DIRECTORY_VARIABLE))


def kill_holder(stack_id: str, resource_name: str, timeout: float = 30) -> str:
    """SIGKILL the engine that has locked a resource, and return its name.

    Waits up to `timeout` seconds for an engine to take the lock. `stack_id`
    is the UUID of the stack that directly contains the resource.
    """
    return _ask('kill', stack_id, resource_name, timeout)


def start(engine: str) -> None:
    """Start an engine unless it is running, and wait until it takes work."""
    _ask('start', engine)


def _ask(*request: object) -> str:
    if not available():
        raise layout.CloudError(
            f'{layout.DIRECTORY_VARIABLE} is not set: run this under '
            f'"python -m tools.cloud"')
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.path.join(
            os.environ[layout.DIRECTORY_VARIABLE], layout.CONTROL_SOCKET))
        connection.sendall(json.dumps(request).encode() + b'\n')
        with connection.makefile('rb') as stream:
            reply = json.loads(
                stream.read() or '{"error": "the cloud gave no answer"}')
    if 'error' in reply:
        raise layout.CloudError(reply['error'])
    return str(reply['engine'])
