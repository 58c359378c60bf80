"""Refuse a plan whose effect on a survivor the request may not intend."""

from . import lists, model, plans
from .spec import definitions, text


def check(plan: plans.Plan) -> None:
    _check_protected_members_stay(plan)
    if plan.asked.spec.schema.checked:
        _check_zones_are_known(plan)
        _check_text_stays_text(plan)
        _check_settings_outlast_members(plan)
        lists.check_entries_stay(
            (plan.target.members[name] for name in sorted(plan.redefined)
             if not plan.changes_zone(name)
             and plan.current.members[name].health
             is not model.Health.UNBUILT),
            plan.observed, plan.asked.spec)


def check_dead_members_can_change(plan: plans.Plan) -> None:
    """Refuse to change a member that could only be rebuilt, and must not."""
    if stuck := plan.rebuilds() & plan.observed.spared:
        raise model.PlanError(
            f'The server of {text.members(stuck)} is dead, and rebuilding it '
            'would delete a volume or break restricted_actions. Recover it, '
            'add the member to held_members, or mark the server unhealthy.')


def _check_protected_members_stay(plan: plans.Plan) -> None:
    before = plan.current.members
    moved = {*plan.relocations(), *(m.name for m in plan.arrivals())}
    guarded = [name for name in plan.asked.protected & moved & before.keys()
               if before[name].health is not model.Health.UNBUILT]
    if guarded:
        raise model.PlanError(
            f'protected_members holds {text.members(guarded)}, which '
            f'{plan.asked.spec.zone_property} would move. Undo that '
            'change or lift the protection.')


def _check_zones_are_known(plan: plans.Plan) -> None:
    spec = plan.asked.spec
    members = plan.target.members.values()
    zoneless = [m.name for m in members if m.zone is None and (
        m.name in plan.redefined or m.name not in plan.current.members)]
    if not zoneless or not (plan.asked.zones.listed
                            or any(m.zone for m in members)):
        return
    for variable in spec.zone_var, definitions.ZONE_INDEX_VAR:
        if spec.uses(variable):
            raise model.PlanError(
                f'resource_def uses {variable}, but no zone is known for '
                f'{text.members(zoneless)}. Stop using the variable, list '
                'zones for new members, or state the zone of each existing '
                f'one by giving {spec.zone_property} a map from '
                'member name to zone.')


def _check_text_stays_text(plan: plans.Plan) -> None:
    """Refuse to take for a variable what a member has so far had as text."""
    spec = plan.asked.spec
    cures = {
        spec.zone_var: 'Set zone_var to another word, and use that wherever '
                       'you mean the zone.',
        definitions.ZONE_INDEX_VAR: 'Edit that property in the same update.'}
    for name, new in sorted(plan.redefined.items()):
        member = plan.target.members[name].as_defined()
        held = plan.observed.properties_of(name)
        for key, value in spec.values_in(member.zone).items():
            if key not in held or held[key] == new['properties'].get(key):
                continue
            as_text = spec.substitute(value.entry(member, spec.start_index),
                                      member._replace(zone=None))
            for variable, cure in cures.items():
                if held[key] == as_text and spec.mentions(as_text, variable):
                    raise model.PlanError(
                        f'Member {name} has {variable} as plain text in '
                        f'{key}, where it would now be replaced. {cure}')


def _check_settings_outlast_members(plan: plans.Plan) -> None:
    """Refuse to rebuild the members that dropping their zone leaves behind."""
    for name in sorted(plan.redefined):
        zone = plan.target.members[name].as_defined().zone
        if (zone in plan.target.customised
                and zone not in plan.asked.zones.settings):
            raise model.PlanError(
                f'Member {name} stays in {zone}, and would lose the '
                f'properties in zone_settings.{zone}. Keep that entry while '
                'the zone has members, move them with "rebalance: evacuate", '
                'or make the entry an empty map if they are meant to change.')
