"""The sandbox's process: Heat's engine and REST API, as installed.

Usage: python -m tools.sandbox.engine CONFIG_FILE PORT_FILE TIME_SCALE
"""

import importlib.metadata

# Heat's concurrency model must be chosen before anything else is imported.
RELEASE = int(importlib.metadata.version('openstack-heat').split('.')[0])
THREADED = RELEASE > 24
if THREADED:
    from oslo_service import backend
    backend.init_backend(backend.BackendType.THREADING)
else:
    import eventlet
    eventlet.monkey_patch()

import gc
import os
import pathlib
import select
import socketserver
import sqlite3
import sys
import threading
import time
import types
from typing import Any
from wsgiref import simple_server

from heat.common import config, context, messaging
from heat.engine import scheduler, service, stack, worker
from heat.rpc import api as rpc_api
from oslo_config import cfg
from oslo_log import log as logging
from oslo_messaging._drivers import impl_fake
import sqlalchemy

from tools.sandbox import signals

if RELEASE > 20:
    from heat.db import api as db_api
    from heat.db import models
else:
    from heat.db.sqlalchemy import api as db_api
    from heat.db.sqlalchemy import models


def _prepare_database() -> None:
    # Yielding as a connection is returned can happen within a transaction,
    # when the garbage collector returns one that Heat 22 has leaked.
    facade = db_api.context_manager if RELEASE > 21 else db_api.db_context
    facade.configure(thread_checkin=False)
    engine = db_api.get_engine()
    _lock_only_to_write(engine)
    # Heat relies on the IDs of deleted rows never coming back.
    for table in models.BASE.metadata.tables.values():
        if isinstance(getattr(table.c.get('id'), 'type', None),
                      sqlalchemy.Integer):
            table.dialect_options['sqlite']['autoincrement'] = True
    models.BASE.metadata.create_all(engine)


def _lock_only_to_write(engine: Any) -> None:
    """Begin each transaction at its first write, which waits for its turn.

    SQLite fails a transaction that read first if another has written since.
    """

    def configure(connection: sqlite3.Connection, record: Any) -> None:
        connection.execute('PRAGMA busy_timeout = 60000')
        connection.execute('PRAGMA journal_mode = WAL')
        # Heat relies on them to keep the templates that are in use.
        connection.execute('PRAGMA foreign_keys = ON')
        connection.isolation_level = 'IMMEDIATE'

    def skip_begin(connection: Any, cursor: Any, statement: str,
                   parameters: Any, *unused: Any) -> tuple[str, Any]:
        return '' if statement == 'BEGIN' else statement, parameters

    engine.dispose()
    sqlalchemy.event.listen(engine, 'connect', configure)
    sqlalchemy.event.listen(engine, 'before_cursor_execute', skip_begin,
                            retval=True)


def _pool_connections() -> None:
    """Reuse connections as on MySQL. oslo.db opens SQLite's each time."""
    engine = db_api.get_engine()
    engine.pool = sqlalchemy.pool.QueuePool(
        engine.pool._creator, _dispatch=engine.pool.dispatch,
        dialect=engine.dialect, use_lifo=True,
        pool_size=cfg.CONF.database.max_pool_size,
        max_overflow=cfg.CONF.database.max_overflow)


def _deliver_messages_at_once() -> None:
    """Wake the fake transport's listeners, which would poll every 50 ms."""
    delivery = threading.Condition()
    deliver = impl_fake.FakeExchange.deliver_message

    def deliver_and_wake(*args: Any, **kwargs: Any) -> None:
        deliver(*args, **kwargs)
        with delivery:
            delivery.notify_all()

    def sleep_until_delivery(seconds: float) -> None:
        with delivery:
            delivery.wait(seconds)

    impl_fake.FakeExchange.deliver_message = deliver_and_wake
    impl_fake.time = types.SimpleNamespace(
        **{**vars(time), 'sleep': sleep_until_delivery})


def _do_without_keystone() -> None:
    def load_keystone_data(self: Any) -> None:
        self._keystone_loaded = True
        self.roles = ['admin']

    context.StoredContext._load_keystone_data = load_keystone_data


def _shorten_sleeps(scale: float) -> None:
    clock = types.SimpleNamespace(**{
        **vars(time), 'sleep': lambda seconds: time.sleep(seconds * scale)})
    for module in scheduler, stack, worker:
        setattr(module, 'time' if THREADED else 'eventlet',
                clock if THREADED else types.SimpleNamespace(
                    **{**vars(eventlet), 'sleep': clock.sleep}))


class _Server(socketserver.ThreadingMixIn, simple_server.WSGIServer):
    daemon_threads = True
    request_queue_size = 64


class _QuietHandler(simple_server.WSGIRequestHandler):

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _exit_with_parent() -> None:
    # The parent holds the other end of stdin, and never writes to it.
    select.select([sys.stdin], [], [])
    os._exit(1)


def main(config_file: str, port_file: str, time_scale: str) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    logging.register_options(cfg.CONF)
    cfg.CONF(['--config-file', config_file], project='heat', prog='heat-api',
             default_config_dirs=[])
    logging.setup(cfg.CONF, 'heat')
    messaging.setup()
    _prepare_database()
    _deliver_messages_at_once()
    _do_without_keystone()
    if float(time_scale) != 1:
        _shorten_sleeps(float(time_scale))
        _pool_connections()
        # Each full collection would go over all that Heat has imported.
        gc.freeze()

    service.EngineService(cfg.CONF.host, rpc_api.ENGINE_TOPIC).start()
    # A restarted sandbox comes back on the port that its clients know.
    port = pathlib.Path(port_file)
    server = simple_server.make_server(
        '127.0.0.1', int(port.read_text() or 0),
        signals.add_cfn_api(config.load_paste_app()), _Server, _QuietHandler)
    signals.advertise(f'http://127.0.0.1:{server.server_port}')
    port.write_text(str(server.server_port))
    print('ready', flush=True)
    server.serve_forever()


if __name__ == '__main__':
    main(*sys.argv[1:])
