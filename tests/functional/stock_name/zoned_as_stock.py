"""A Heat plugin that gives the stock group's name to the zoned group."""

from .heat_zonegroup import group


def resource_mapping():
    return {'OS::Heat::ResourceGroup': group.ZonedResourceGroup}
