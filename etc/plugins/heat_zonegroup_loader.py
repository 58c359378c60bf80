"""Registers the installed heat-zonegroup package from a plugin directory."""

import heat_zonegroup

resource_mapping = heat_zonegroup.resource_mapping
