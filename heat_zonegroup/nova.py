"""Ask Nova which zones there are."""

import functools

from heat.engine import resource

from .planning import change, model, text


class Zones:
    """Nova's zones, listed at most once."""

    def __init__(self, group: resource.Resource) -> None:
        self._group = group

    @functools.cached_property
    def availability(self) -> dict[str, bool]:
        try:
            # The detailed listing is for administrators only.
            zones = self._group.client('nova').availability_zones.list(
                detailed=False)
        except Exception as error:
            raise model.PlanError(
                "Nova's availability zones could not be listed, so nothing "
                f'was changed: {error}') from error
        return {z.zoneName: bool(z.zoneState['available']) for z in zones}

    def check_servers(self, plan: change.Change) -> None:
        """Refuse zones that Nova does not know, for members that are servers.

        A zone that has vanished is let pass while it only keeps its members.
        """
        member_recipe = plan.asked.recipe
        if member_recipe.zone_property != 'availability_zone':
            return
        occupied = {member.zone for member in plan.target.members.values()}
        wanted = [plan.definition(member).get('properties', {}).get(
            'availability_zone') for member in plan.arrivals()]
        wanted += (member_recipe.real_zone(member_recipe.start_index, zone)
                   for zone in set(plan.asked.zones.listed) - occupied)

        # Nova also takes the form ZONE:HOST.
        names = {zone.partition(':')[0] for zone in wanted
                 if isinstance(zone, str)} - {''}
        if unknown := sorted(n for n in names if n not in self.availability):
            raise model.PlanError(
                f'Nova has no availability zone named {text.listing(unknown)}'
                f'. Its zones are: {", ".join(sorted(self.availability))}.')
