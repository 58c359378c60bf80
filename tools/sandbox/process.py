"""Start and stop a sandbox."""

from collections.abc import Mapping, Sequence
import configparser
import contextlib
import os
import pathlib
import subprocess
import sys
import tempfile
from typing import Any, Optional

from heatclient import client as heat_client
from keystoneauth1 import noauth, session

from tools.sandbox import simulator

REPOSITORY = pathlib.Path(__file__).resolve().parents[2]
# Heat's sleeps are this much of their length, except in a benchmark.
QUICK = 0.04


class Sandbox:
    """A sandbox in a temporary directory, which is a context manager.

    options adds to heat.conf, by section. plugin_dirs replaces the link to
    this repository's package.
    """

    def __init__(self, *, time_scale: float = QUICK,
                 options: Optional[Mapping[str, Mapping[str, Any]]] = None,
                 plugin_dirs: Optional[Sequence[Any]] = None,
                 more_plugin_dirs: Sequence[Any] = (),
                 import_path: Sequence[Any] = ()) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix='heat-sandbox-')
        self.directory = pathlib.Path(self._temporary.name)
        self.log = self.directory / 'heat.log'
        self.cloud = simulator.Cloud(self.directory)
        self.cloud.reset_zones()
        self._time_scale = time_scale
        self._import_path = import_path
        self._port = self.directory / 'port'
        self._port.touch()
        self._process: Optional[subprocess.Popen[bytes]] = None

        for name in 'plugins', 'environment.d', 'imports':
            (self.directory / name).mkdir()
        # Only the tools are importable: the plugin comes through plugin_dirs.
        (self.directory / 'imports/tools').symlink_to(REPOSITORY / 'tools')
        (self.directory / 'plugins/heat_zonegroup').symlink_to(
            REPOSITORY / 'heat_zonegroup')
        if plugin_dirs is None:
            plugin_dirs = [self.directory / 'plugins', *more_plugin_dirs]
        self._write_config(plugin_dirs, options or {})

    def _write_config(self, plugin_dirs: Sequence[Any],
                      options: Mapping[str, Mapping[str, Any]]) -> None:
        settings = configparser.ConfigParser(interpolation=None)
        settings.read_dict({
            'DEFAULT': {
                'transport_url': 'fake://',
                'plugin_dirs': ','.join(map(str, [
                    *plugin_dirs, pathlib.Path(__file__).parent / 'plugins'])),
                'environment_dir': self.directory / 'environment.d',
                'keystone_backend': 'tools.sandbox.signals.Keystone',
                'deferred_auth_method': 'password',
                'enable_stack_abandon': True,
                'enable_stack_adopt': True,
                'action_retry_limit': 0,
                'max_stacks_per_tenant': -1,
                'use_stderr': True,
                'default_log_levels': 'heat=WARN,heat.engine.plugins=INFO,'
                                      'heat.engine.environment=ERROR',
            },
            'database': {
                'connection': f'sqlite:///{self.directory}/heat.db',
                'sqlite_synchronous': False,
                'max_pool_size': 200,
            },
            'paste_deploy': {
                'flavor': 'noauth',
                'api_paste_config': f'{sys.prefix}/etc/heat/api-paste.ini',
            },
            'oslo_messaging_notifications': {'driver': 'noop'},
            'cache': {'enabled': False},
            # noauth grants only the admin role, which the new defaults do
            # not let create stacks.
            'oslo_policy': {'enforce_new_defaults': False},
        })
        settings.read_dict(options)
        with (self.directory / 'heat.conf').open('w') as config_file:
            settings.write(config_file)

    def start(self) -> None:
        import_path = [self.directory / 'imports', *self._import_path]
        with self.log.open('a') as log:
            self._process = subprocess.Popen(
                [sys.executable, '-Wignore', '-m', 'tools.sandbox.engine',
                 str(self.directory / 'heat.conf'), str(self._port),
                 str(self._time_scale)],
                cwd=self.directory, stdin=subprocess.PIPE,
                stdout=subprocess.PIPE, stderr=log, start_new_session=True,
                env={**os.environ,
                     'PYTHONPATH': os.pathsep.join(map(str, import_path))})
        assert self._process.stdout is not None
        if b'ready\n' not in self._process.stdout:
            raise RuntimeError(f'Heat did not start:\n{self.log.read_text()}')

    def kill(self) -> None:
        """End the engine at once. Its data stays for the next start()."""
        if self._process is not None:
            with self._process:
                self._process.kill()
            self._process = None

    def __enter__(self) -> 'Sandbox':
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            self.start()
            on_failure.pop_all()
        return self

    def __exit__(self, *exc_info: Any) -> None:
        self.kill()
        self._temporary.cleanup()

    @property
    def pid(self) -> int:
        assert self._process is not None
        return self._process.pid

    @property
    def endpoint(self) -> str:
        return f'http://127.0.0.1:{self._port.read_text()}/v1/admin'

    def client_variables(self) -> dict[str, str]:
        return {'OS_AUTH_TYPE': 'none', 'OS_ENDPOINT': self.endpoint}

    def client(self) -> Any:
        http = session.Session(auth=noauth.NoAuth(self.endpoint))
        http.session.trust_env = False
        return heat_client.Client('1', session=http,
                                  service_type='orchestration')
