"""Heat's software deployments, delivered to the simulated servers."""

import pathlib
from typing import Any

from heat.engine.resources.openstack.heat import (
    software_deployment,
    structured_config,
)
from oslo_config import cfg

from tools.sandbox import guest, simulator

CLOUD = simulator.Cloud(pathlib.Path(cfg.CONF.config_file[0]).parent)


class Deployment(software_deployment.SoftwareDeployment):
    """An OS::Heat::SoftwareDeployment to a SIMULATED server."""

    def _handle_action(self, *args: Any, **kwargs: Any) -> Any:
        awaited = super()._handle_action(*args, **kwargs)
        if awaited and (server := CLOUD.get(awaited['server_id'])):
            # By URL, as a real agent answers: Heat picks the resource by name.
            guest.deploy(server, self._get_signal()['alarm_url'])
        return awaited

    def _server_exists(self, sd: dict[str, Any]) -> bool:
        return CLOUD.get(sd['server_id']) is not None


class StructuredDeployment(Deployment, structured_config.StructuredDeployment):
    """An OS::Heat::StructuredDeployment to a SIMULATED server."""


def resource_mapping() -> dict[str, type]:
    return {'OS::Heat::SoftwareDeployment': Deployment,
            'OS::Heat::StructuredDeployment': StructuredDeployment}
