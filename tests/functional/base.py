"""What the functional tests share: one sandbox for each test process."""

import atexit
import contextlib
import functools
import json

from heatclient import exc
import testtools
from testtools import content

from tools import stacks
from tools.sandbox import process

ZONES = ['az1', 'az2', 'az3']
TIMEOUT = 300


@functools.cache
def shared_sandbox(**options):
    exits = contextlib.ExitStack()
    sandbox = exits.enter_context(process.Sandbox(**options))
    # Registered last, so that it runs before the directory's own finalizer.
    atexit.register(exits.close)
    return sandbox


def server(**properties):
    """Return a server named by its index. New user_data replaces it."""
    return {'type': 'OS::Nova::Server', 'properties': {
        'name': '%index%', 'flavor': 'small', 'image': 'linux', **properties}}


def node(**properties):
    """Return a member that is the NODE_FILES template."""
    return {'type': 'node.yaml', 'properties': {'name': '%index%',
                                                **properties}}


def template(resources, outputs=None, **sections):
    return {'heat_template_version': 'rocky', 'resources': resources,
            'outputs': {key: {'value': value}
                        for key, value in (outputs or {}).items()},
            **sections}


def group(count, zones=ZONES, member=None, *, policy=None, remove=None,
          beside=None, outputs=None, **properties):
    """Return a template with a zoned group called "group"."""
    properties['resource_def'] = member or server()
    if count is not None:
        properties['count'] = count
    if zones is not None:
        properties['availability_zones'] = zones
    if remove is not None:
        properties['removal_policies'] = [{'resource_list': remove}]
    resource = {'type': stacks.ZONED_GROUP, 'properties': properties,
                'update_policy': policy or {}}
    return template({'group': resource, **(beside or {})}, {
        'zones': attribute('zones_map'), **(outputs or {})})


def stock_group(count, member=None, **properties):
    result = group(count, None, member, **properties)
    result['resources']['group']['type'] = stacks.STOCK_GROUP
    del result['outputs']['zones']
    return result


def attribute(*path):
    return {'get_attr': ['group', *path]}


def rolling(**settings):
    return {'rolling_update': settings}


def inside_a_template(inner, beside=None, files=None):
    """Return the arguments for a stack that holds another as "inner"."""
    return {
        'template': template(
            {'inner': {'type': 'inner.yaml'}, **(beside or {})},
            {key: {'get_attr': ['inner', key]} for key in inner['outputs']}),
        'files': {'inner.yaml': json.dumps(inner), **(files or {})}}


def failing_after(name):
    return {'fault': {'type': 'OS::Heat::TestResource', 'depends_on': name,
                      'properties': {'fail': True}}}


def node_files(**server_properties):
    """Return a member template with a server and a volume."""
    given = {key: {'get_param': key} for key in
             ('name', 'availability_zone', 'image', 'user_data', 'metadata')}
    return {'node.yaml': json.dumps(template(
        {'server': server(**{**given, **server_properties}),
         'volume': {'type': 'OS::Cinder::Volume', 'properties': {
             'size': 1, 'name': {'get_param': 'name'}}}},
        {'server_id': {'get_resource': 'server'}},
        parameters={
            'name': {'type': 'string'},
            'availability_zone': {'type': 'string', 'default': ''},
            'image': {'type': 'string', 'default': 'linux'},
            'user_data': {'type': 'string', 'default': ''},
            'metadata': {'type': 'json', 'default': {}}}))}


NODE_FILES = node_files()


class SandboxTest(testtools.TestCase):
    """A test that judges by the simulated cloud, not by Heat's account."""

    sandbox_options = {}

    def setUp(self):
        super().setUp()
        self.use(shared_sandbox(**self.sandbox_options))

    def enterContext(self, manager):
        """Stand in for unittest's, which came with Python 3.11."""
        exits = contextlib.ExitStack()
        self.addCleanup(exits.close)
        return exits.enter_context(manager)

    def use(self, sandbox):
        self.sandbox = sandbox
        self.heat = sandbox.client()
        self.cloud = sandbox.cloud
        self.cloud.reset_zones()
        log_start = sandbox.log.stat().st_size
        self.addOnException(lambda _: self.addDetail(
            'heat-log', content.text_content(
                sandbox.log.read_bytes()[log_start:][-6000:].decode())))

    def create(self, template, **fields):
        fields.setdefault('files', NODE_FILES)
        self.stack = stacks.Stack.create(self.heat, template, timeout=TIMEOUT,
                                         **fields)
        return self.stack

    def update(self, template, **fields):
        fields.setdefault('files', NODE_FILES)
        return self.stack.update(template, **fields)

    def restart_engine(self):
        self.sandbox.kill()
        self.sandbox.start()

    def servers(self):
        """Return the servers by name, of which there must be one each."""
        existing = self.cloud.existing(self.stack.id)
        by_name = {server.name: server for server in existing}
        self.assertEqual(len(existing), len(by_name), existing)
        return by_name

    def ids(self):
        return {name: server.id for name, server in self.servers().items()}

    def destroyed(self, kind='server'):
        """Return the names of the things that worked and were deleted."""
        return sorted(thing.name for thing
                      in self.cloud.history(self.stack.id, kind)
                      if thing.deleted and not thing.broken)

    def wait_for_servers(self, count):
        """Wait until the stack has begun to build this many in all."""
        stacks.wait_until(
            lambda: len(self.cloud.history(self.stack.id)) >= count, TIMEOUT)

    def assertPlaced(self, expected):
        """Check each server's zone, given as in '0:az1 1:az2 2:'."""
        servers = self.servers()
        self.assertEqual(sorted(expected.split()), sorted(
            f'{name}:{server.zone or ""}' for name, server in servers.items()))
        self.assertEqual([], [s.name for s in servers.values() if s.broken])

    def assertRefused(self, words, action, *args, **kwargs):
        """Check that Heat's API turns a request down for this reason."""
        error = self.assertRaises(exc.HTTPBadRequest, action, *args, **kwargs)
        message = error.error['error']['message']
        self.assertIn(words, message)
        return message

    def assertEvent(self, words):
        self.assertIn(words, '\n'.join(self.stack.events('group')))
