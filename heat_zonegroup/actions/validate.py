"""Refuse a bad request while Heat validates it, as far as it is known."""

from collections.abc import Iterator
import contextlib
from typing import Optional

from heat.common import exception
from heat.engine import function
from heat.engine.hot import functions as hot_functions

from ..internals import hooks
from ..planning import change, model
from ..planning.spec import request
from ..reading import live, properties
from . import checks

# A plan made without these still has members that are fit to validate.
_HARMLESS_IF_UNKNOWN = frozenset({
    'count', 'removal_policies', 'removal_policies_mode', 'protected_members',
    'scale_down_order', 'rebalance', 'zone_failover', 'min_zones', 'min_size',
    'max_size', 'discard_volumes_on_move'})


@contextlib.contextmanager
def reported_by(group: hooks.Group) -> Iterator[None]:
    """Turn a refusal into the error that Heat shows a user."""
    try:
        yield
    except model.PlanError as error:
        raise exception.StackValidationFailed(
            path=[group.stack.t.RESOURCES, group.name],
            message=str(error)) from None


def validate(group: hooks.Group) -> Optional[change.Change]:
    """Check a request, and return a plan whose members can be validated."""
    strict = group.stack.strict_validate
    given = properties.at_validation(group, strict)
    for key in 'count', 'max_size':
        checks.check_size(key, given.values[key])
    if given.values['max_size'] is None and 'max_size' not in given.unknown:
        _check_no_scaling_policy(group)
    if not given.values['resource_def']['type']:
        return None

    unknown = given.unknown
    if request.discovery_patterns(given.values):
        # Nova is asked once, by the create or update itself.
        given.values['discover_zones'] = []
        unknown |= {'discover_zones'}
    if 'count' in unknown and not strict:
        # It may well be 0, which switches the group and its checks off.
        return None

    current = group.live_counterpart(given.values['zone_property'])
    try:
        wanted = checks.Proposal(group, given, current)
        plan = wanted.decide(current, wanted.asked)
        # A name may be that of something that the stack has yet to create.
        wanted.check_values(
            plan, with_constraints=strict,
            with_lookups=not group.t.required_resource_names())
        if not given.unknown_in_members:
            _check_steps(group, plan, current)
            wanted.check_volumes(plan, current)
    except model.PlanError:
        if unknown:
            # The defaults that stand in may be to blame. The operation
            # repeats every check before its first change.
            return None
        raise
    return plan if unknown <= _HARMLESS_IF_UNKNOWN else None


def _check_steps(group: hooks.Group, plan: change.Change,
                 current: live.Group) -> None:
    if current.identity is not None and not any(
            function.dependencies(group.update_policy.data)):
        plan.steps(checks.batch_policy(group.update_policy, plan, False))


def _check_no_scaling_policy(group: hooks.Group) -> None:
    for other in group.stack.values():
        if other.has_interface('OS::Heat::ScalingPolicy'):
            target = other.properties.data.get('auto_scaling_group_id')
            if isinstance(target, hot_functions.GetResource):
                target = function.resolve(target.args)
            if target == group.name:
                raise model.PlanError(
                    f'The scaling policy "{other.name}" needs this group to '
                    'have a max_size.')
