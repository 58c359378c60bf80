"""Fills the cloud with users, a catalog, zones, a flavor and images."""

import typing

from keystoneauth1 import session
from keystoneauth1.identity import v3

from tools.cloud import layout, mariadb

_ADD_AGENT = '''
    INSERT INTO neutron.agents (
        id, agent_type, `binary`, topic, host, configurations,
        created_at, started_at, heartbeat_timestamp)
    VALUES (UUID(), 'OFA driver agent', 'fake', 'N/A', %s, '{}',
            UTC_TIMESTAMP(), UTC_TIMESTAMP(), UTC_TIMESTAMP())
'''


def identity(cloud: layout.Layout) -> None:
    admin = _admin(cloud)

    def create(kind: str, **fields: str) -> str:
        reply = admin.post(f'{cloud.auth_url}/{kind}s', json={kind: fields})
        return str(reply.json()[kind]['id'])

    for role in 'heat_stack_user', 'load-balancer_member':
        create('role', name=role)
    roles = {role['name']: role['id'] for role
             in admin.get(f'{cloud.auth_url}/roles').json()['roles']}

    def add_user(name: str, domain: str, scope: str, *granted: str) -> None:
        user = create(
            'user', name=name, domain_id=domain, password=cloud.password)
        for role in granted:
            admin.put(
                f'{cloud.auth_url}/{scope}/users/{user}/roles/{roles[role]}')

    for name, *granted in (
            (layout.SERVICE_USER, 'admin', 'service'),
            (layout.DEMO_USER, 'member', 'load-balancer_member')):
        project = create('project', name=name, domain_id='default')
        add_user(name, 'default', f'projects/{project}', *granted)
    domain = create('domain', name=layout.STACK_DOMAIN)
    add_user(layout.STACK_DOMAIN_ADMIN, domain, f'domains/{domain}', 'admin')

    for kind, url in {
        'cloudformation': cloud.url('heat-api-cfn', '/v1'),
        'compute': cloud.url('nova-api', '/v2.1'),
        'image': cloud.url('glance'),
        'load-balancer': cloud.url('octavia-api'),
        'network': cloud.url('neutron'),
        'orchestration': cloud.url('heat-api', '/v1/$(project_id)s'),
        'placement': cloud.url('placement'),
        'volumev3': cloud.url('cinder-api', '/v3/$(project_id)s'),
    }.items():
        service = create('service', name=kind, type=kind)
        for interface in ('public', 'internal'):
            create('endpoint', service_id=service, interface=interface,
                   region_id=layout.REGION, url=url)


def image(cloud: layout.Layout, name: str) -> None:
    admin = _admin(cloud)
    images = cloud.url('glance', '/v2/images')
    created = admin.post(images, json={
        'name': name,
        'visibility': 'public',
        'container_format': 'bare',
        'disk_format': 'raw',
    }).json()
    admin.put(f'{images}/{created["id"]}/file', data=bytes(1024),
              headers={'Content-Type': 'application/octet-stream'})


def network_agents(cloud: layout.Layout) -> None:
    """Record an agent on each compute, so that Neutron binds ports there."""
    with mariadb.connect(cloud) as connection, connection.cursor() as cursor:
        for zone in layout.ZONES:
            cursor.execute(_ADD_AGENT, [layout.compute_host(zone)])
        connection.commit()


def compute(cloud: layout.Layout) -> None:
    admin = _admin(cloud)
    nova = cloud.url('nova-api', '/v2.1')
    admin.post(f'{nova}/flavors', json={
        'flavor': {'name': layout.FLAVOR, 'vcpus': 1, 'ram': 64, 'disk': 1}})
    for zone in layout.ZONES:
        aggregate = admin.post(f'{nova}/os-aggregates', json={
            'aggregate': {'name': zone, 'availability_zone': zone},
        }).json()['aggregate']
        admin.post(f'{nova}/os-aggregates/{aggregate["id"]}/action',
                   json={'add_host': {'host': layout.compute_host(zone)}})


def disabled_zone(cloud: layout.Layout) -> None:
    url = cloud.url('nova-api', '/v2.1/os-services/disable')
    _admin(cloud).put(url, json={
        'binary': 'nova-compute',
        'host': layout.compute_host(layout.DISABLED_ZONE)})


def policies(cloud: layout.Layout) -> None:
    """Have each API load its policy, which it does on its first request.

    A second request that arrives meanwhile finds no rules, and is refused.
    """
    user = _login(cloud, layout.DEMO_USER)
    user.get('/volumes', endpoint_filter={'service_type': 'volumev3'})
    user.get(cloud.url('octavia-api', '/v2/lbaas/loadbalancers'))
    # Neutron consults no policy for an empty list.
    networks = cloud.url('neutron', '/v2.0/networks')
    network = user.post(networks, json={'network': {}}).json()['network']
    user.delete(f'{networks}/{network["id"]}')


def _admin(cloud: layout.Layout) -> typing.Any:
    return _login(cloud, layout.ADMIN_USER)


def _login(cloud: layout.Layout, name: str) -> typing.Any:
    user = session.Session(timeout=120, auth=v3.Password(
        auth_url=cloud.auth_url,
        username=name, password=cloud.password, project_name=name,
        user_domain_id='default', project_domain_id='default'))
    # Ignore any proxy.
    user.session.trust_env = False
    return user
