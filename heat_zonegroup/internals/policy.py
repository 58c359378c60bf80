"""Let operators restrict a resource type with a policy rule."""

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
