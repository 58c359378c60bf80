"""The message broker."""

import os
import shutil
import socket

import amqp

from tools.cloud import layout, processes

PACKAGE = 'rabbitmq-server'

# The one in /usr/sbin is a wrapper that switches to the system's account.
_SERVER = '/usr/lib/rabbitmq/bin/rabbitmq-server'
_NODE = 'rabbit@localhost'


def is_installed() -> bool:
    return os.access(_SERVER, os.X_OK) and bool(shutil.which('epmd'))


def start(cloud: layout.Layout, supervisor: processes.Supervisor) -> None:
    # Left alone, Erlang starts a port mapper that outlives it.
    epmd_port = cloud.ports['epmd']
    supervisor.start(
        'epmd', ['epmd', '-address', layout.HOST, '-port', str(epmd_port)])
    supervisor.wait_for('epmd', lambda: _listens(epmd_port))

    home = cloud.directory / 'rabbitmq'
    home.mkdir()
    (home / 'plugins').write_text('[].\n')
    cloud.config('rabbitmq').write_text(
        f'listeners.tcp.default = {layout.HOST}:{cloud.ports["rabbitmq"]}\n'
        f'default_user = {layout.BACKEND_USER}\n'
        f'default_pass = {cloud.password}\n')
    interface = layout.HOST.replace('.', ',')
    supervisor.start('rabbitmq', [_SERVER], {
        'ERL_EPMD_PORT': str(epmd_port),
        # These also reach the helper nodes that RabbitMQ starts. One
        # scheduler that does not spin leaves the CPU to the services.
        'ERL_AFLAGS': (
            f'-start_epmd false -kernel inet_dist_use_interface '
            f'{{{interface}}} +S 1 +sbwt none +sbwtdcpu none +sbwtdio none'),
        # A node that has no name yet first tries a port on every interface.
        'RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS': f'-sname {_NODE}',
        'RABBITMQ_NODENAME': _NODE,
        'RABBITMQ_CONFIG_FILE': str(cloud.config('rabbitmq')),
        'RABBITMQ_ENABLED_PLUGINS_FILE': str(home / 'plugins'),
        'RABBITMQ_MNESIA_BASE': str(home),
        'RABBITMQ_LOG_BASE': str(home),
        'RABBITMQ_LOGS': '-',
        # Neither of these exists: they only hide the system's own.
        'RABBITMQ_CONF_ENV_FILE': str(home / 'env.conf'),
        'RABBITMQ_ADVANCED_CONFIG_FILE': str(home / 'advanced.config'),
    })
    supervisor.wait_for('RabbitMQ', lambda: _listens(cloud.ports['rabbitmq']))


def wait_for_consumer(cloud: layout.Layout, supervisor: processes.Supervisor,
                      queue: str) -> None:
    """Wait for an RPC server. A call made before it is there gets lost."""
    with amqp.Connection(
            f'{layout.HOST}:{cloud.ports["rabbitmq"]}',
            userid=layout.BACKEND_USER, password=cloud.password) as connection:

        def is_consumed() -> bool:
            try:
                with connection.channel() as channel:
                    state = channel.queue_declare(queue, passive=True)
            except amqp.NotFound:
                return False
            return bool(state.consumer_count)

        supervisor.wait_for(f'the RPC server {queue}', is_consumed)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((layout.HOST, port)) == 0
