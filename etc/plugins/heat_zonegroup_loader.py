"""Registers the installed heat-zonegroup package from a plugin directory."""

from heat_zonegroup import resource

resource_mapping = resource.resource_mapping
