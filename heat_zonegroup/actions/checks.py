"""The one sequence of checks that every way in runs before any change."""

from collections.abc import Callable, Iterator
import contextlib
import enum
from typing import Any, NamedTuple, Optional

from heat.common import exception
from heat.engine import function

from .. import config
from ..internals import base
from ..planning import change, model, plans, removals, rollout
from ..planning.spec import limits, request
from ..reading import (
    health,
    identities,
    live,
    member_type,
    nova,
    properties,
    servers,
    surroundings,
)
from . import moves

Decide = Callable[[request.Request, model.Observed], plans.Plan]


class Depth(enum.Enum):
    """How much can be checked, which depends on how much is known yet."""

    # A parent template passes blanks for the values that it does not know.
    NESTED_VALIDATION = enum.auto()
    # A name may be that of something that the stack has yet to create.
    EARLY_VALIDATION = enum.auto()
    VALIDATION = enum.auto()
    # Heat has validated the values just before.
    DRY_RUN = enum.auto()
    OPERATION = enum.auto()


_CONSTRAINTS = {Depth.NESTED_VALIDATION: member_type.Constraints.NONE,
                Depth.EARLY_VALIDATION: member_type.Constraints.OFFLINE,
                Depth.VALIDATION: member_type.Constraints.ALL,
                Depth.OPERATION: member_type.Constraints.ALL}
# These know the live values, and may take the time to ask Nova.
_FULL_CHECKS = Depth.DRY_RUN, Depth.OPERATION


class Checked(NamedTuple):
    plan: plans.Plan
    policy: rollout.Policy
    steps: list[rollout.Step]
    # The group that the plan starts from.
    current: live.LiveGroup


class Checks:
    """Turns what one operation asks of a group into a plan, or refuses."""

    def __init__(self, group: base.GroupBase, given: properties.Given,
                 current: live.LiveGroup, depth: Depth = Depth.OPERATION,
                 ) -> None:
        check_sizes(given)
        self._group = group
        self._given = given
        self._depth = depth
        self._nova = nova.Nova(group)
        self._type = member_type.MemberType(
            group, given.member_type,
            needed=given.values['count'] != 0
            or bool(given.values['max_size']))
        discovers = request.discovery_patterns(given.values)
        self.asked = request.parse(
            given.values, self._type.summary(given.unknown_in_members),
            self._nova.availability if discovers else model.EMPTY,
            {zone for member in current.layout.members.values()
             if (zone := member.as_defined().zone)},
        )._replace(
            read_by_name=properties.members_read_by_name(group),
            surroundings=surroundings.requested(group),
            visit_all=group.converge or config.observe_on_update(),
            spread_limits=limits.parse(self._settings('rolling_update')))
        _check_size('The size that the zones give', self.asked.stated_size())

    def run(self, current: live.LiveGroup, decide: Decide = change.decide,
            asked: Optional[request.Request] = None) -> Checked:
        """Return the plan for a live group, with the steps that reach it."""
        plan, current = self._decide(current, decide, asked or self.asked)
        if (self._depth in _CONSTRAINTS and plan.asked.spec.schema.checked
                and plan.target.members):
            self._type.check_inner_group(plan)
            self._type.check_values(plan, _CONSTRAINTS[self._depth])
        if self._given.unknown_in_members:
            # Every member seems to change, so neither of the rest can tell.
            return Checked(plan, rollout.AT_ONCE, [], current)
        plan = moves.checked(self._group, plan, current,
                             thoroughly=self._depth in _FULL_CHECKS)
        policy = plan.policy(self._policy('rolling_update'),
                             self._policy('batch_create'))
        return Checked(plan, policy, plan.steps(policy), current)

    def validate_members(self, plan: plans.Plan) -> None:
        """Validate in both of Heat's ways, if any gets a new definition."""
        if all(member.name in plan.waiting for member in plan.changing()):
            return
        try:
            for strict in False, True:
                validate_samples(self._group, plan, strict)
        except exception.StackValidationFailed:
            # Heat's message may show a value, which may be a secret.
            self._type.check_shared_values(plan)
            raise

    def with_health(self, current: live.LiveGroup) -> live.LiveGroup:
        return health.add(self._group, current, self.asked, self._nova)

    def awaits_zones_from_nova(self, current: live.LiveGroup) -> bool:
        return health.has_unlocated_members(current, self.asked) and bool(
            servers.find(str(current.stack_id)))

    def _decide(self, current: live.LiveGroup, decide: Decide,
                asked: request.Request) -> tuple[plans.Plan, live.LiveGroup]:
        """Plan, and again with each answer of Nova's that could matter."""
        matches = model.EMPTY
        if current.stack_id is not None:
            matches = identities.match(
                self._group.context, current.stack_id,
                removals.new_entries(current.observed, asked))

        def planned() -> plans.Plan:
            return decide(asked, current.observed._replace(matches=matches))

        if self._depth not in _FULL_CHECKS:
            return planned(), current
        if health.matters_to_any_plan(self._group, current, asked):
            current = self.with_health(current)
        plan = planned()
        rolling_update = self._policy('rolling_update') or rollout.AT_ONCE
        if not current.has_health and health.matters_to(
                plan, rolling_update.min_in_service):
            current = self.with_health(current)
            plan = planned()

        if (self._type.is_server and plan.target.members
                and asked.spec.zone_property == 'availability_zone'):
            if plan.builds_anyone() and (down := self._nova.down(asked)):
                asked = asked.with_zones_down(down)
                plan = planned()
            self._nova.check_servers(plan)
        return plan, current

    def _policy(self, key: str) -> Optional[rollout.Policy]:
        settings = self._settings(key)
        return settings and rollout.Policy(**{
            field: settings[field]
            for field in settings.keys() & rollout.Policy._fields})

    def _settings(self, key: str) -> Any:
        """Return one update policy, unless it is absent or not yet known."""
        update_policy = self._group.update_policy
        if self._depth not in _FULL_CHECKS and any(
                function.dependencies(update_policy.data)):
            return None
        return update_policy[key] or None


def check_sizes(given: properties.Given) -> None:
    for key in 'count', 'max_size', 'min_size':
        _check_size(key, given.values[key])


def _check_size(what: str, size: Optional[int]) -> None:
    for option, limit in config.size_limits().items():
        if (size or 0) > limit:
            raise model.PlanError(
                f"{what} is {size}, above this cloud's limit of {limit} "
                f'({option}).')


def validate_samples(group: base.GroupBase, plan: plans.Plan, strict: bool,
                     ) -> None:
    """Have Heat validate one member in full for each set of zone properties.

    Heat calls for this apart from the rest, and only where it is worth it.
    Its strict validation looks names up; the other descends into templates.
    """
    if not plan.target.members:
        return
    try:
        draft = surroundings.draft(group, plan.asked.surroundings,
                                   plan.samples(keep_nulls=not strict))
        draft.strict_validate = strict
        draft.validate()
    except Exception as error:
        raise exception.StackValidationFailed(error, path=[
            group.stack.t.RESOURCES, f'{group.name}<{group.template_url}>',
        ]) from error


@contextlib.contextmanager
def reported_by(group: base.GroupBase) -> Iterator[None]:
    """Turn a refusal into the error that Heat shows a user."""
    try:
        yield
    except model.PlanError as error:
        raise exception.StackValidationFailed(
            path=[group.stack.t.RESOURCES, group.name],
            message=str(error)) from None
