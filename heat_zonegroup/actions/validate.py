"""Refuse a bad request while Heat validates it, as far as it is known."""

from typing import Optional

from heat.engine import function, resource
from heat.engine.hot import functions as hot_functions

from ..internals import base
from ..planning import model, plans
from ..planning.spec import request
from ..reading import live, properties
from . import checks, scale

# A plan made without these still has members that are fit to validate.
_HARMLESS_IF_UNKNOWN = frozenset({
    'count', 'removal_policies', 'removal_policies_mode', 'protected_members',
    'scale_down_order', 'rebalance', 'zone_failover', 'min_zones', 'min_size',
    'max_size', 'discard_volumes_on_move', 'rolling_update.max_updated',
    'rolling_update.held_members', 'auto_repair'})


def validate(group: base.GroupBase) -> Optional[plans.Plan]:
    """Check a request, and return a plan whose members can be validated."""
    strict = group.stack.strict_validate
    given = properties.at_validation(group, strict)
    checks.check_sizes(given)
    if given.values['max_size'] is None and 'max_size' not in given.unknown:
        _check_no_scaling_policy(group)
    if not given.member_type:
        return None

    unknown = given.unknown
    if request.discovery_patterns(given.values):
        # Nova is asked once, by the create or update itself.
        given.values['discover_zones'] = []
        unknown |= {'discover_zones'}
    if 'count' in unknown and not strict:
        # It may well be 0, which switches the group and its checks off.
        return None

    current = live.behind_draft(group, given.zone_property)
    try:
        checker = checks.Checks(group, given, current, _depth(group))
        if checker.awaits_zones_from_nova(current):
            unknown |= {'where the members stand'}
        plan = checker.run(current).plan
    except model.PlanError:
        if unknown:
            # The defaults that stand in may be to blame. The operation
            # repeats every check before its first change.
            return None
        raise
    return plan if unknown <= _HARMLESS_IF_UNKNOWN else None


def _depth(group: base.GroupBase) -> checks.Depth:
    if not group.stack.strict_validate:
        return checks.Depth.NESTED_VALIDATION
    if group.t.required_resource_names():
        return checks.Depth.EARLY_VALIDATION
    return checks.Depth.VALIDATION


def _check_no_scaling_policy(group: base.GroupBase) -> None:
    for other in group.stack.values():
        if other.has_interface('OS::Heat::ScalingPolicy'):
            target = other.properties.data.get('auto_scaling_group_id')
            if isinstance(target, hot_functions.GetResource):
                target = function.resolve(target.args)
            if target == group.name and _may_resize(other):
                raise model.PlanError(
                    f'The scaling policy "{other.name}" needs this group to '
                    'have a max_size.')


def _may_resize(policy: resource.Resource) -> bool:
    """Return whether a policy is known to be more than a repair webhook."""
    try:
        amount = policy.properties['scaling_adjustment']
        kind = policy.properties['adjustment_type']
    except ValueError:
        # It comes from a parameter that has no value yet.
        return False
    return amount is not None and not scale.Adjustment(amount,
                                                       kind).only_repairs
