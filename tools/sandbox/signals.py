"""Make the URLs that Heat hands out for signals lead back to the sandbox."""

from collections.abc import Callable
from typing import Any

from heat.api.cfn import v1 as cfn_api
from heat.common import context, noauth
from heat.engine.clients.os import heat_plugin
from heat.engine.clients.os.keystone import fake_keystoneclient
from oslo_config import cfg
from paste import urlmap

# The one project that Heat's noauth middleware puts every request in.
_PROJECT = 'admin'
_CFN_PATH = '/cfn/v1'


class Keystone(fake_keystoneclient.FakeKeystoneClient):
    """Heat's fake, with the stacks' own users in the project of the API."""

    def create_stack_domain_project(self, stack_id: str) -> str:
        return _PROJECT


def add_cfn_api(heat_api: Callable[..., Any]) -> Any:
    """Serve the API of pre-signed URLs as well, checking no signature."""
    both = urlmap.URLMap()
    both['/'] = heat_api
    both[_CFN_PATH] = noauth.NoAuthProtocol(
        context.ContextMiddleware(cfn_api.API(cfg.CONF), cfg.CONF), {})
    return both


def advertise(origin: str) -> None:
    """Give Heat the addresses that it would look up in Keystone's catalog."""
    catalog = {'orchestration': f'{origin}/v1/{_PROJECT}',
               'cloudformation': f'{origin}{_CFN_PATH}'}
    heat_plugin.HeatClientPlugin.url_for = (
        lambda self, service_type, **unused: catalog[service_type])
