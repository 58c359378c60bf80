"""Heat's policy rules for resource types: ours, and the members'."""

from collections.abc import Iterable
import functools

from heat.common import policy as heat_policy
from heat.common.context import RequestContext
from heat.policies import resource_types
from oslo_policy import policy


def register(type_name: str) -> None:
    """Give the type a rule that allows everyone, for a file to override.

    Heat ignores a rule in the policy file unless code has registered it.
    The engine builds its enforcer from this list after it loads the plugins.
    """
    name = resource_types.POLICY_ROOT % type_name
    rules = resource_types.resource_types_policies
    if all(rule.name != name for rule in rules):
        rules.append(policy.RuleDefault(name=name, check_str='@'))


def enforce(context: RequestContext, type_names: Iterable[str]) -> None:
    """Refuse restricted types, as the engine does for an update over RPC."""
    for name in type_names:
        _enforcer().enforce(context, name, is_registered_policy=True)


@functools.cache
def _enforcer() -> heat_policy.ResourceEnforcer:
    return heat_policy.ResourceEnforcer()
