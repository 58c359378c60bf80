"""Writes the configuration of the OpenStack services."""

import base64
import configparser
import os
import pathlib
import shutil
import sys

from tools.cloud import certificates, layout

_Sections = dict[str, dict[str, object]]

# Where the services' wheels put their data files.
_SHIPPED = pathlib.Path(sys.prefix, 'etc')
_PLUGIN = pathlib.Path(__file__).resolve().parents[2] / 'heat_zonegroup'
# What Nova's fake driver reports.
_FAKE_VCPUS = 1000


def write_all(cloud: layout.Layout) -> None:
    (cloud.directory / 'etc').mkdir()
    # nova-api looks for this beside its configuration.
    shutil.copy(_SHIPPED / 'nova' / 'api-paste.ini', cloud.directory / 'etc')

    _write(cloud, 'keystone', _keystone(cloud))
    for name, sections in (('placement', _placement(cloud)),
                           ('glance-api', _glance(cloud)),
                           ('nova', _nova(cloud)),
                           ('neutron', _neutron(cloud)),
                           ('cinder', _cinder(cloud)),
                           ('octavia', _octavia(cloud)),
                           ('heat', _heat(cloud))):
        _write(cloud, name, _common(cloud), sections)
    for zone in layout.ZONES:
        _write(cloud, layout.compute_host(zone), _compute(cloud, zone))
    for engine in layout.ENGINES:
        # The host is how Heat's database tells the engines apart.
        _write(cloud, engine, {'DEFAULT': {'host': engine}})


def _write(cloud: layout.Layout, name: str, *parts: _Sections) -> None:
    parser = configparser.ConfigParser(interpolation=None)
    for sections in parts:
        parser.read_dict(sections)
    with open(cloud.config(name), 'w') as file:
        parser.write(file)


def _directory(cloud: layout.Layout, name: str) -> pathlib.Path:
    path = cloud.directory / name
    path.mkdir(mode=0o700, parents=True)
    return path


def _key_repository(cloud: layout.Layout, name: str) -> pathlib.Path:
    path = _directory(cloud, name)
    (path / '0').write_bytes(base64.urlsafe_b64encode(os.urandom(32)))
    return path


def _service_user(cloud: layout.Layout) -> dict[str, object]:
    return {
        'auth_type': 'password',
        'auth_url': cloud.auth_url,
        'username': layout.SERVICE_USER,
        'password': cloud.password,
        'user_domain_id': 'default',
    }


def _service_login(cloud: layout.Layout) -> dict[str, object]:
    return _service_user(cloud) | {
        'project_name': layout.SERVICE_USER,
        'project_domain_id': 'default',
    }


def _common(cloud: layout.Layout) -> _Sections:
    return {
        'DEFAULT': {'transport_url': cloud.transport_url},
        'keystone_authtoken': _service_login(cloud) | {
            'www_authenticate_uri': cloud.auth_url,
            'service_token_roles_required': True,
        },
        'oslo_concurrency': {'lock_path': cloud.directory / 'locks'},
        'oslo_messaging_notifications': {'driver': 'noop'},
    }


def _keystone(cloud: layout.Layout) -> _Sections:
    token_keys = _key_repository(cloud, 'keystone/tokens')
    return {
        'database': {'connection': cloud.database_url('keystone')},
        # Safe with one worker process.
        'cache': {'enabled': True, 'backend': 'oslo_cache.dict'},
        'identity': {'password_hash_rounds': 4},
        'token': {'expiration': 24 * 60 * 60},
        'fernet_tokens': {'key_repository': token_keys},
        'fernet_receipts': {'key_repository': token_keys},
        'credential': {
            'key_repository': _key_repository(cloud, 'keystone/credentials'),
        },
        'oslo_messaging_notifications': {'driver': 'noop'},
    }


def _placement(cloud: layout.Layout) -> _Sections:
    return {
        'placement_database': {
            'connection': cloud.database_url('placement'),
            'sync_on_startup': True,
        },
    }


def _glance(cloud: layout.Layout) -> _Sections:
    def store(name: str) -> dict[str, object]:
        return {
            'filesystem_store_datadir': _directory(cloud, f'glance/{name}'),
        }

    return {
        'DEFAULT': {
            'enabled_backends': 'local:file',
            'enabled_import_methods': '[]',
            'image_cache_dir': _directory(cloud, 'glance/cache'),
        },
        'database': {'connection': cloud.database_url('glance')},
        'paste_deploy': {
            'flavor': 'keystone',
            'config_file': _SHIPPED / 'glance' / 'glance-api-paste.ini',
        },
        'glance_store': {'default_backend': 'local'},
        'local': store('images'),
        'os_glance_staging_store': store('staging'),
        'os_glance_tasks_store': store('tasks'),
    }


def _nova(cloud: layout.Layout) -> _Sections:
    return {
        'DEFAULT': {
            'host': 'controller',
            'my_ip': layout.HOST,
            'state_path': _directory(cloud, 'nova'),
            'compute_driver': 'fake.FakeDriverWithoutFakeNodes',
            # A busy machine must not make a compute look dead.
            'service_down_time': 600,
        },
        'api_database': {'connection': cloud.database_url('nova_api')},
        'database': {'connection': cloud.database_url('nova')},
        'conductor': {'workers': 1},
        'scheduler': {'workers': 1},
        'quota': {'driver': 'nova.quota.NoopQuotaDriver'},
        'vnc': {'enabled': False},
        'cinder': _service_login(cloud),
        'neutron': _service_login(cloud),
        'placement': _service_login(cloud),
        'service_user': _service_login(cloud) | {
            'send_service_user_token': True,
        },
    }


def _compute(cloud: layout.Layout, zone: str) -> _Sections:
    host = layout.compute_host(zone)
    return {
        'DEFAULT': {
            'host': host,
            'state_path': _directory(cloud, f'{host}/instances').parent,
            'reserved_host_cpus':
                _FAKE_VCPUS if zone == layout.FULL_ZONE else 0,
        },
    }


def _neutron(cloud: layout.Layout) -> _Sections:
    return {
        'DEFAULT': {
            'core_plugin': 'ml2',
            'api_paste_config': _SHIPPED / 'neutron' / 'api-paste.ini',
            'state_path': _directory(cloud, 'neutron'),
            # The fake computes plug nothing in, so they need no news.
            'notify_nova_on_port_data_changes': False,
            'notify_nova_on_port_status_changes': False,
            # The agents are only records: none listens or sends a heartbeat.
            'rpc_workers': 0,
            'agent_down_time': 2_000_000,
        },
        'database': {'connection': cloud.database_url('neutron')},
        'ml2': {
            'type_drivers': 'local',
            'mechanism_drivers': 'fake_agent',
            'extension_drivers': 'port_security',
        },
        'quotas': {
            'quota_driver': 'neutron.db.quota.driver_null.DbQuotaDriverNull',
        },
        'placement': _service_login(cloud),
    }


def _cinder(cloud: layout.Layout) -> _Sections:
    backends: _Sections = {zone: {
        'volume_driver': 'cinder.tests.fake_driver.FakeLoggingVolumeDriver',
        'target_helper': 'fake',
        'backend_availability_zone': zone,
    } for zone in layout.VOLUME_ZONES}
    return backends | {
        'DEFAULT': {
            'host': layout.VOLUME_HOST,
            'my_ip': layout.HOST,
            'api_paste_config': _SHIPPED / 'cinder' / 'api-paste.ini',
            'resource_query_filters_file':
                _SHIPPED / 'cinder' / 'resource_filters.json',
            'state_path': _directory(cloud, 'cinder'),
            'enabled_backends': ','.join(backends),
            'default_availability_zone': layout.STORAGE_ZONE,
            'service_down_time': 600,
            'scheduler_driver_init_wait_time': 1,
            'quota_volumes': -1,
            'quota_gigabytes': -1,
        },
        'database': {'connection': cloud.database_url('cinder')},
        'nova': _service_login(cloud),
    }


def _octavia(cloud: layout.Layout) -> _Sections:
    authority = _directory(cloud, 'octavia') / 'authority.pem'
    certificates.write_authority(authority)
    drivers = {f'{kind}_driver': f'{kind}_noop_driver' for kind
               in ('amphora', 'compute', 'image', 'network', 'volume')}
    return {
        'DEFAULT': {'host': 'controller'},
        'database': {'connection': cloud.database_url('octavia')},
        'oslo_messaging': {'topic': 'octavia'},
        'service_auth': _service_login(cloud),
        'certificates': {
            'cert_manager': 'noop_cert_manager',
            'ca_certificate': authority,
            'ca_private_key': authority,
        },
        'controller_worker': {'client_ca': authority, **drivers},
        'task_flow': {'jobboard_enabled': False},
    }


def _heat(cloud: layout.Layout) -> _Sections:
    plugins = _directory(cloud, 'plugins')
    if _PLUGIN.is_dir():
        (plugins / _PLUGIN.name).symlink_to(_PLUGIN)
    return {
        'DEFAULT': {
            'plugin_dirs': plugins,
            'environment_dir': _SHIPPED / 'heat' / 'environment.d',
            'template_dir': _SHIPPED / 'heat' / 'templates',
            'num_engine_workers': 1,
            'action_retry_limit': 1,
            'max_stacks_per_tenant': -1,
            'auth_encryption_key': cloud.password,
            'stack_user_domain_name': layout.STACK_DOMAIN,
            'stack_domain_admin': layout.STACK_DOMAIN_ADMIN,
            'stack_domain_admin_password': cloud.password,
        },
        'database': {'connection': cloud.database_url('heat')},
        'paste_deploy': {
            'api_paste_config': _SHIPPED / 'heat' / 'api-paste.ini',
        },
        'ec2authtoken': _service_login(cloud) | {
            'endpoint_override': cloud.url('keystone'),
        },
        'trustee': _service_user(cloud),
        'clients_keystone': {'auth_uri': cloud.url('keystone')},
    }
