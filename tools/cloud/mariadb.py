"""The database server."""

import getpass
import os
import shutil
import typing

import pymysql

from tools.cloud import layout, processes

PACKAGE = 'mariadb-server'

_DATABASES = ('keystone', 'placement', 'glance', 'nova_api', 'nova_cell0',
              'nova', 'neutron', 'cinder', 'octavia', 'heat')


def is_installed() -> bool:
    return bool(_find('mariadbd') and _find('mariadb-install-db'))


def start(cloud: layout.Layout, supervisor: processes.Supervisor) -> None:
    options = [
        '--no-defaults',
        f'--datadir={cloud.directory / "mariadb"}',
        '--skip-name-resolve',
        # The data is thrown away, so nothing need wait for the disk.
        '--debug-no-sync',
        '--innodb-flush-method=nosync',
        '--innodb-flush-log-at-trx-commit=0',
        '--innodb-doublewrite=0',
        '--innodb-file-per-table=0',
        '--innodb-log-file-size=16M',
    ]
    if os.geteuid() == 0:
        options.append(f'--user={getpass.getuser()}')
    supervisor.run('mariadb-install', [
        _find('mariadb-install-db'), *options, '--skip-test-db',
        # Skips a look-up of this machine's name.
        '--force'])

    account = f"{layout.BACKEND_USER}@'{layout.HOST}'"
    script = cloud.directory / 'etc' / 'init.sql'
    script.write_text('\n'.join([
        f"CREATE USER {account} IDENTIFIED BY '{cloud.password}';",
        *(f'CREATE DATABASE {name};\nGRANT ALL ON {name}.* TO {account};'
          for name in _DATABASES),
        '']))
    supervisor.start('mariadb', [
        _find('mariadbd'), *options,
        f'--init-file={script}',
        f'--bind-address={layout.HOST}',
        f'--port={cloud.ports["mariadb"]}',
        f'--socket={cloud.directory / "mariadb.sock"}',
        '--max-connections=1000',
        '--character-set-server=utf8mb3'])
    supervisor.wait_for('MariaDB', lambda: _answers(cloud))


def connect(cloud: layout.Layout) -> typing.Any:
    return pymysql.connect(
        host=layout.HOST, port=cloud.ports['mariadb'], ssl_disabled=True,
        user=layout.BACKEND_USER, password=cloud.password)


def column(cloud: layout.Layout, query: str, *values: str) -> list[typing.Any]:
    """Return the first column of a query's result."""
    with connect(cloud) as connection, connection.cursor() as cursor:
        cursor.execute(query, values)
        return [row[0] for row in cursor]


def _answers(cloud: layout.Layout) -> bool:
    try:
        return bool(column(cloud, 'SELECT 1'))
    except pymysql.OperationalError:
        return False


def _find(program: str) -> str:
    # A normal user's PATH has no sbin.
    return (shutil.which(program)
            or shutil.which(program, path='/usr/sbin') or '')
