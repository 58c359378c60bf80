"""What one cloud consists of: its names, ports and paths."""

import contextlib
import dataclasses
import pathlib
import secrets
import socket

HOST = '127.0.0.1'
REGION = 'RegionOne'

HEALTHY_ZONES = ('az1', 'az2', 'az3', 'az4')
FULL_ZONE = 'full'
DISABLED_ZONE = 'disabled'
ZONES = (*HEALTHY_ZONES, FULL_ZONE, DISABLED_ZONE)
# As on many clouds, Cinder lacks one of Nova's zones and has one of its own.
STORAGE_ZONE = 'storage'
VOLUME_ZONES = (*HEALTHY_ZONES[:3], STORAGE_ZONE)
VOLUME_HOST = 'volumes'
FLAVOR = 'tiny'
IMAGE = 'fake'
NEXT_IMAGE = 'fake-next'

ENGINES = ('heat-engine-1', 'heat-engine-2')

# Each Keystone user but the domain's admin has a project of the same name.
ADMIN_USER = 'admin'
SERVICE_USER = 'service'
DEMO_USER = 'demo'
STACK_DOMAIN = 'heat'
STACK_DOMAIN_ADMIN = 'heat_domain_admin'
# The account on MariaDB and on RabbitMQ.
BACKEND_USER = 'openstack'

DIRECTORY_VARIABLE = 'ZONEGROUP_CLOUD_DIR'
CONTROL_SOCKET = 'control.sock'

_LISTENERS = ('mariadb', 'rabbitmq', 'epmd', 'keystone', 'placement',
              'glance', 'neutron', 'cinder-api', 'octavia-api', 'nova-api',
              'heat-api', 'heat-api-cfn')


class CloudError(Exception):
    """The cloud could not do what was asked; the message says why."""


def compute_host(zone: str) -> str:
    return f'compute-{zone}'


@dataclasses.dataclass(frozen=True)
class Layout:
    directory: pathlib.Path
    ports: dict[str, int]
    password: str = dataclasses.field(
        default_factory=lambda: secrets.token_hex(16), repr=False)

    def config(self, name: str) -> pathlib.Path:
        return self.directory / 'etc' / f'{name}.conf'

    def url(self, listener: str, path: str = '') -> str:
        return f'http://{HOST}:{self.ports[listener]}{path}'

    def database_url(self, database: str) -> str:
        # With TLS, each new connection would load the CA certificates.
        return (f'mysql+pymysql://{self._account("mariadb")}/{database}'
                f'?ssl_disabled=true')

    @property
    def auth_url(self) -> str:
        return self.url('keystone', '/v3')

    @property
    def transport_url(self) -> str:
        return f'rabbit://{self._account("rabbitmq")}/'

    def variables(self) -> dict[str, str]:
        """Return what a non-admin client needs in its environment."""
        return {
            'OS_AUTH_TYPE': 'password',
            'OS_AUTH_URL': self.auth_url,
            'OS_IDENTITY_API_VERSION': '3',
            'OS_REGION_NAME': REGION,
            'OS_USERNAME': DEMO_USER,
            'OS_PASSWORD': self.password,
            'OS_PROJECT_NAME': DEMO_USER,
            'OS_USER_DOMAIN_ID': 'default',
            'OS_PROJECT_DOMAIN_ID': 'default',
            'ZONEGROUP_ZONES': ','.join(HEALTHY_ZONES),
            'ZONEGROUP_FULL_ZONE': FULL_ZONE,
            'ZONEGROUP_DISABLED_ZONE': DISABLED_ZONE,
            'ZONEGROUP_STORAGE_ZONE': STORAGE_ZONE,
            'ZONEGROUP_FLAVOR': FLAVOR,
            'ZONEGROUP_IMAGE': IMAGE,
            'ZONEGROUP_NEXT_IMAGE': NEXT_IMAGE,
            DIRECTORY_VARIABLE: str(self.directory),
        }

    def _account(self, listener: str) -> str:
        return f'{BACKEND_USER}:{self.password}@{HOST}:{self.ports[listener]}'


def reserve_ports(stack: contextlib.ExitStack) -> dict[str, int]:
    """Pick a free port for each listener, and hold it until the end.

    While a socket is bound, the kernel hands its port to nobody else. As it
    does not listen, a server that asks for that very port still gets it.
    """
    ports = {}
    for listener in _LISTENERS:
        holder = stack.enter_context(socket.socket())
        holder.bind((HOST, 0))
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        ports[listener] = holder.getsockname()[1]
    return ports
