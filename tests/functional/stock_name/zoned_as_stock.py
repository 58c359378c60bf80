"""A Heat plugin that gives the stock group's name to the zoned group."""

from .heat_zonegroup import resource


def resource_mapping():
    return {'OS::Heat::ResourceGroup': resource.ZonedResourceGroup}
