"""Serves the requests of engines.py.

The process that runs the cloud does the killing and the starting, so it
signals only its own children and has them all to stop at the end.
"""

import json
import socketserver
import time

from tools.cloud import layout, mariadb, processes, services

_LOCKED_ROWS = '''
    SELECT id FROM heat.resource
    WHERE stack_id = %s AND name = %s AND engine_id IS NOT NULL
'''
_HOLD_ROW = 'SELECT engine_id FROM heat.resource WHERE id = %s FOR UPDATE'


class _Handler(socketserver.StreamRequestHandler):
    server: 'Server'

    def handle(self) -> None:
        action, *arguments = json.loads(self.rfile.readline())
        try:
            if action == 'kill':
                reply = {'engine': self.server.kill_holder(*arguments)}
            else:
                reply = {'engine': self.server.start(*arguments)}
        except layout.CloudError as error:
            reply = {'error': str(error)}
        self.wfile.write(json.dumps(reply).encode())


class Server(socketserver.UnixStreamServer):
    def __init__(self, cloud: layout.Layout, supervisor: processes.Supervisor,
                 running: services.Services) -> None:
        super().__init__(
            str(cloud.directory / layout.CONTROL_SOCKET), _Handler)
        self._cloud = cloud
        self._supervisor = supervisor
        self._services = running

    def kill_holder(self, stack_id: str, resource_name: str,
                    timeout: float) -> str:
        deadline = time.monotonic() + timeout
        while True:
            for row in mariadb.column(
                    self._cloud, _LOCKED_ROWS, stack_id, resource_name):
                if engine := self._kill_holder_of(row):
                    return engine
            if time.monotonic() > deadline:
                raise layout.CloudError(
                    f'no running engine locked the resource {resource_name} '
                    f'of stack {stack_id} within {timeout} s')
            time.sleep(0.05)

    def start(self, engine: str) -> str:
        if engine not in layout.ENGINES:
            raise layout.CloudError(
                f'{engine} is not one of {", ".join(layout.ENGINES)}')
        if not self._supervisor.is_running(engine):
            self._services.start_engines(engine)
        return engine

    def _kill_holder_of(self, row: int) -> str | None:
        # While we hold the row, the engine cannot let go of the resource.
        with (mariadb.connect(self._cloud) as connection,
              connection.cursor() as cursor):
            cursor.execute(_HOLD_ROW, [row])
            for (engine_id,) in cursor:
                # A lock that an earlier victim left behind matches nothing.
                engine = self._services.engines.pop(engine_id, None)
                if engine:
                    self._supervisor.kill(engine)
                    return engine
        return None
