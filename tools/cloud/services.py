"""Brings up the OpenStack services, each as soon as it can start."""

import collections.abc
import concurrent.futures
import http.client
import pathlib
import sys

from tools.cloud import configs, layout, mariadb, processes, rabbitmq, seed

_LAUNCHER = pathlib.Path(__file__).resolve().with_name('launcher.py')
# VCPU, MEMORY_MB and DISK_GB.
_INVENTORIES_PER_COMPUTE = 3

_Step = concurrent.futures.Future[None]


def _launch(mode: str, module: str, *calls: list[str]) -> list[str]:
    command = [sys.executable, '-I', '-u', '-Wignore', str(_LAUNCHER),
               mode, module, *calls[0]]
    for arguments in calls[1:]:
        command += ['+', *arguments]
    return command


class Services:
    def __init__(self, cloud: layout.Layout,
                 supervisor: processes.Supervisor) -> None:
        self._cloud = cloud
        self._supervisor = supervisor
        # The names of the running engines, by the ID in Heat's locks.
        self.engines: dict[str, str] = {}

    def start(self) -> None:
        """Return once the cloud can create a stack of servers."""
        cloud, supervisor = self._cloud, self._supervisor
        configs.write_all(cloud)
        # Every step needs a thread at once, as they wait for each other.
        pool = concurrent.futures.ThreadPoolExecutor(max_workers=32)
        steps = []

        def step(action: collections.abc.Callable[[], None],
                 *after: _Step) -> _Step:
            def run() -> None:
                for earlier in after:
                    earlier.result()
                action()

            steps.append(pool.submit(run))
            return steps[-1]

        broker = step(lambda: rabbitmq.start(cloud, supervisor))
        database = step(lambda: mariadb.start(cloud, supervisor))
        keystone = step(self._keystone, database)
        placement = step(self._placement, database)
        glance = step(self._glance, database)
        step(self._images, glance, keystone)

        neutron, cinder, octavia = (
            step(service, step(schema, database), broker)
            for service, schema in ((self._neutron, self._neutron_schema),
                                    (self._cinder, self._cinder_schema),
                                    (self._octavia, self._octavia_schema)))
        step(lambda: seed.policies(cloud), keystone, neutron, cinder, octavia)

        nova_schema = step(self._nova_schema, database)
        nova_api = step(self._nova_api, nova_schema, broker)
        nova_control = step(
            self._nova_control, nova_schema, broker, keystone, placement)
        computes = step(self._computes, nova_control)
        hosts = step(self._discover_hosts, computes)
        zones = step(lambda: seed.compute(cloud), computes, nova_api)
        step(lambda: seed.disabled_zone(cloud), hosts, zones)

        heat_schema = step(self._heat_schema, database)
        step(self._heat_apis, broker)
        step(lambda: self.start_engines(*layout.ENGINES), heat_schema, broker)

        pool.shutdown(wait=False)
        for finished in concurrent.futures.as_completed(steps):
            finished.result()

    def start_engines(self, *names: str) -> None:
        """Start heat-engines, and wait until they take work."""
        earlier = {name: self._engine_ids(name) for name in names}
        for name in names:
            self._supervisor.start(name, _launch(
                'alone', 'heat.cmd.engine', self._config('heat', name)))
        for name in names:
            self._wait_for_engine(name, earlier[name])

    def _wait_for_engine(self, name: str, earlier: set[str]) -> None:
        # An engine registers a new ID once its RPC servers have started.
        self._supervisor.wait_for(
            name, lambda: self._engine_ids(name) - earlier)
        [engine_id] = self._engine_ids(name) - earlier
        self.engines[engine_id] = name

    def _engine_ids(self, name: str) -> set[str]:
        return set(mariadb.column(
            self._cloud, 'SELECT engine_id FROM heat.service WHERE host = %s',
            name))

    def _keystone(self) -> None:
        self._manage('keystone', 'keystone', ['db_sync'], [
            'bootstrap',
            '--bootstrap-username', layout.ADMIN_USER,
            '--bootstrap-project-name', layout.ADMIN_USER,
            '--bootstrap-password', self._cloud.password,
            '--bootstrap-region-id', layout.REGION,
            '--bootstrap-public-url', self._cloud.auth_url,
            '--bootstrap-internal-url', self._cloud.auth_url])
        self._api('keystone', 'keystone.wsgi.api')
        seed.identity(self._cloud)

    def _placement(self) -> None:
        self._api('placement', 'placement.wsgi.api')

    def _glance(self) -> None:
        self._manage('glance', 'glance-api', ['db_sync'])
        self._api('glance', 'glance.wsgi.api')

    def _images(self) -> None:
        for name in layout.IMAGE, layout.NEXT_IMAGE:
            seed.image(self._cloud, name)

    def _neutron_schema(self) -> None:
        self._migrate('neutron', 'heads')
        seed.network_agents(self._cloud)

    def _neutron(self) -> None:
        self._api('neutron', 'neutron.wsgi.api', *self._config('neutron'))

    def _cinder_schema(self) -> None:
        self._manage('cinder', 'cinder', ['db', 'sync'])

    def _cinder(self) -> None:
        config = self._config('cinder')
        for name in 'scheduler', 'volume':
            self._supervisor.start(f'cinder-{name}', _launch(
                'alone', f'cinder.cmd.{name}', config))
        self._api('cinder-api', 'cinder.wsgi.api', *config)
        for queue in ('cinder-scheduler',
                      *(f'cinder-volume.{layout.VOLUME_HOST}@{zone}'
                        for zone in layout.VOLUME_ZONES)):
            rabbitmq.wait_for_consumer(self._cloud, self._supervisor, queue)

    def _octavia_schema(self) -> None:
        self._migrate('octavia', 'head')

    def _octavia(self) -> None:
        config = self._config('octavia')
        self._supervisor.start('octavia-worker', _launch(
            'alone', 'octavia.cmd.octavia_worker', config))
        self._api('octavia-api', 'octavia.wsgi.api', *config)
        rabbitmq.wait_for_consumer(
            self._cloud, self._supervisor, 'octavia_provisioning_v2')

    def _nova_schema(self) -> None:
        self._manage(
            'nova', 'nova',
            ['api_db', 'sync'],
            ['cell_v2', 'map_cell0', '--database_connection',
             self._cloud.database_url('nova_cell0')],
            ['cell_v2', 'create_cell', '--name', 'cell1'],
            ['db', 'sync'])

    def _nova_api(self) -> None:
        self._api('nova-api', 'nova.wsgi.osapi_compute')

    def _nova_control(self) -> None:
        topics = ('conductor', 'scheduler')
        for topic in topics:
            self._supervisor.start(f'nova-{topic}', _launch(
                'alone', f'nova.cmd.{topic}', self._config('nova')))
        for topic in topics:
            rabbitmq.wait_for_consumer(self._cloud, self._supervisor, topic)

    def _computes(self) -> None:
        hosts = [layout.compute_host(zone) for zone in layout.ZONES]
        self._supervisor.start('nova-compute', _launch(
            'together', 'nova.cmd.compute',
            *(self._config('nova', host) for host in hosts)))
        for host in hosts:
            rabbitmq.wait_for_consumer(
                self._cloud, self._supervisor, f'compute.{host}')
        self._supervisor.wait_for(
            'the computes to report to Placement',
            lambda: len(mariadb.column(
                self._cloud, 'SELECT id FROM placement.inventories',
            )) == len(hosts) * _INVENTORIES_PER_COMPUTE)

    def _discover_hosts(self) -> None:
        self._manage('nova', 'nova', ['cell_v2', 'discover_hosts'])

    def _heat_schema(self) -> None:
        self._manage('heat', 'heat', ['db_sync'])

    def _heat_apis(self) -> None:
        self._api('heat-api', 'heat.wsgi.api', *self._config('heat'))
        self._api('heat-api-cfn', 'heat.wsgi.cfn', *self._config('heat'))

    def _config(self, *names: str) -> list[str]:
        return [argument for name in names for argument
                in ('--config-file', str(self._cloud.config(name)))]

    def _manage(self, project: str, config: str, *calls: list[str]) -> None:
        self._supervisor.run(f'{project}-manage', _launch(
            'in-turn', f'{project}.cmd.manage',
            *(self._config(config) + call for call in calls)))

    def _migrate(self, project: str, revision: str) -> None:
        self._supervisor.run(f'{project}-db-manage', _launch(
            'alone', f'{project}.db.migration.cli',
            [*self._config(project), 'upgrade', revision]))

    def _api(self, name: str, module: str, *arguments: str) -> None:
        port = self._cloud.ports[name]
        project = module.partition('.')[0]
        self._supervisor.start(
            name,
            _launch('wsgi', module, [f'{layout.HOST}:{port}', *arguments]),
            {f'OS_{project.upper()}_CONFIG_DIR':
                str(self._cloud.directory / 'etc')})
        self._supervisor.wait_for(name, lambda: _answers(port))


def _answers(port: int) -> bool:
    connection = http.client.HTTPConnection(layout.HOST, port, timeout=10)
    try:
        connection.request('GET', '/')
        return connection.getresponse().status < http.HTTPStatus.BAD_REQUEST
    except (OSError, http.client.HTTPException):
        return False
    finally:
        connection.close()
