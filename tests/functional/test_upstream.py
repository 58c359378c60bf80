"""Heat's own functional tests for ResourceGroup, aimed at the zoned group."""

import pathlib
import types
import unittest

import fixtures
from heat_integrationtests.common import test as heat_test
from heat_integrationtests.functional import test_resource_group
import testscenarios

from tests.functional import base

# It expects a message that the stock group no longer gives either.
OUTDATED = 'test_resource_group_zero_novalidate'

SANDBOX_OPTIONS = {
    'more_plugin_dirs': (pathlib.Path(__file__).with_name('stock_name'),)}


class AimedAtSandbox:

    def setUp(self):
        settings = types.SimpleNamespace(
            auth_url='', username='', password='', ca_file=None,
            disable_ssl_certificate_validation=False, build_interval=.1,
            build_timeout=base.TIMEOUT, skip_functional_tests=False,
            skip_functional_test_list=(), skip_test_stack_action_list=())
        self.useFixture(fixtures.MockPatchObject(
            heat_test, 'config', types.SimpleNamespace(
                CONF=types.SimpleNamespace(heat_plugin=settings))))
        super().setUp()

    def setup_clients(self, conf):
        self.client = base.shared_sandbox(**SANDBOX_OPTIONS).client()


class AimTest(base.SandboxTest):
    sandbox_options = SANDBOX_OPTIONS

    def test_the_stock_name_gives_the_zoned_group(self):
        self.create(base.stock_group(1, start_index=7))
        self.assertPlaced('7:')


def load_tests(loader, tests, pattern):
    for name, upstream in vars(test_resource_group).items():
        if isinstance(upstream, type) and issubclass(upstream,
                                                     unittest.TestCase):
            aimed = type(name, (AimedAtSandbox, upstream),
                         {'__module__': __name__, OUTDATED: None})
            tests.addTests(testscenarios.generate_scenarios(
                loader.loadTestsFromTestCase(aimed)))
    return tests
