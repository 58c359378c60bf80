"""Work out which of a request's zones each existing member counts in."""

from . import model
from .spec import request, zone_source


def resolve(observed: model.Observed, asked: request.Request,
            ) -> model.Observed:
    layout = with_listed_zones(observed.layout, asked)
    members = dict(layout.members)
    for name, found in observed.whereabouts.items():
        members[name] = _where_it_stands(members[name], found, asked)
    same_request = asked.zones_as_written == request.zone_request(
        observed.last_properties)
    return observed._replace(layout=layout._replace(
        members=members,
        spares_unzoned=layout.spares_unzoned and same_request))


def _where_it_stands(member: model.Member, found: model.Whereabouts,
                     asked: request.Request) -> model.Member:
    """Count a server that was not given its zone in the one that it is in."""
    defined = member.as_defined()
    if defined.zone is not None and (found.was_given_zone
                                     or not found.is_elsewhere
                                     or defined.zone_index is None):
        return defined
    spec = asked.spec
    zone = next((zone for zone in asked.zones.listed
                 if spec.real_zone(member.name, zone) == found.zone),
                found.zone)
    # Following a migration would change the values made from the zone.
    is_fixed = member.is_unzoned and (spec.uses(spec.zone_var)
                                      or spec.uses_zone_index(None))
    if zone == member.zone or is_fixed:
        return member
    return member._replace(zone=zone, zone_index=None,
                           defined_as=(defined.zone, defined.zone_index))


def with_listed_zones(current: model.Layout, asked: request.Request,
                      ) -> model.Layout:
    """Turn zones that were read from the zone property into listed names.

    The two differ where the property wraps zone_var, or a pool overrides it.
    """
    real_zone = asked.spec.real_zone
    members = dict(current.members)
    for name, member in current.members.items():
        if (member.zone is None or member.zone_index is not None
                or member.defined_as is not None
                or isinstance(asked.spec.zone_source, zone_source.FixedZone)
                or real_zone(name, member.zone) == member.zone):
            continue
        matches = {zone for zone in asked.zones.listed
                   if real_zone(name, zone) == member.zone}
        if len(matches) != 1:
            raise model.PlanError(
                f'Cannot tell which listed zone member {name} is in: '
                f'{len(matches)} of them would give it the '
                f'{asked.spec.zone_property} that it has. List exactly one '
                'that does.')
        members[name] = member._replace(zone=matches.pop())
    return current._replace(members=members)
