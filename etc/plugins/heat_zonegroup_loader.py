"""Registers the installed heat-zonegroup package from a plugin directory."""

from heat_zonegroup import group

resource_mapping = group.resource_mapping
