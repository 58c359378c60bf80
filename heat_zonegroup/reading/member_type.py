"""What the members' resource type accepts."""

from collections.abc import Iterable, Iterator
import enum
import json
from typing import Any, Optional

from heat.common import exception
from heat.engine import constraints, properties, resource
from heat.engine.resources.openstack.heat import none_resource
from heat.engine.resources.openstack.nova import server

from ..internals import nested_template
from ..planning import model, plans
from ..planning.spec import definitions, text, values

_SCALARS = (properties.Schema.STRING, properties.Schema.INTEGER,
            properties.Schema.NUMBER, properties.Schema.BOOLEAN)


class Constraints(enum.Enum):
    """Which of a property's constraints can be checked."""

    NONE = enum.auto()
    # Those that do not ask a service whether a thing exists.
    OFFLINE = enum.auto()
    ALL = enum.auto()

    def apply_to(self, schema: properties.Schema) -> bool:
        return self is Constraints.ALL or (self is Constraints.OFFLINE
                                           and not _looks_up(schema))


class MemberType:
    """The members' type, as the resource registry resolves it."""

    def __init__(self, group: resource.Resource, name: str, needed: bool,
                 ) -> None:
        """Look the type up; one that is not needed does not have to exist."""
        self._context = group.context
        self._name = name
        self._class: Any = none_resource.NoneResource
        if needed:
            env = group.stack.env
            # This raises the same errors as the stock group for a bad type.
            env.get_class_to_instantiate(name)
            self._class = env.get_class(name, files=group.stack.t.files)
        self._schemata = properties.schemata(self._class.properties_schema)

    @property
    def is_server(self) -> bool:
        return issubclass(self._class, server.Server)

    def summary(self, unknown: frozenset[str]) -> values.MemberSchema:
        return values.MemberSchema(
            frozenset(self._schemata),
            frozenset(key for key, schema in self._schemata.items()
                      if schema.type in _SCALARS),
            frozenset(key for key, schema in self._schemata.items()
                      if schema.required),
            nested_template.function_names(),
            checked=not issubclass(self._class, none_resource.NoneResource),
            unknown=unknown)

    def check_inner_group(self, plan: plans.Plan) -> None:
        """Refuse members that are zoned groups with this one's zone_var."""
        if not {'zone_var', 'resource_def'} <= self._schemata.keys():
            return
        outer = plan.asked.spec
        for member in plan.changing():
            inner = plan.definition(member).get('properties', {})
            # An inner zone_var equal to ours has been replaced by the zone.
            if member.zone and inner.get('zone_var', self._schemata[
                    'zone_var'].default) in (outer.zone_var, member.zone):
                raise model.PlanError(
                    f'This group and its members both use {outer.zone_var} '
                    'as their zone_var. Give one of them another zone_var.')

    def check_values(self, plan: plans.Plan, depth: Constraints) -> None:
        """Check each per-member and per-zone value against its schema."""
        self._check(plan, _values_to_check(plan), depth)

    def check_shared_values(self, plan: plans.Plan) -> None:
        """Check the rest, for an error that does not show the value."""
        spec = plan.asked.spec
        self._check(plan, (
            (key, value.where, value.value)
            for key, value in spec.values_in(None).items()
            if isinstance(value, values.SharedValue) and key in self._schemata
            and value.value is not None and not spec.has_variables(value.value)
            and not spec.schema.holds_function(value.value)), Constraints.ALL)

    def _check(self, plan: plans.Plan, found: Iterable[tuple[str, str, Any]],
               depth: Constraints) -> None:
        checked = set()
        for key, where, value in found:
            identity = key, json.dumps(value, sort_keys=True)
            if identity in checked:
                continue
            checked.add(identity)
            if key not in self._schemata:
                raise model.PlanError(
                    f'{where}: {self._name} has no such property. '
                    + text.suggestion(key, self._schemata))
            schema = self._schemata[key]
            if key not in plan.asked.spec.schema.unknown and not (
                    self._accepts(key, value, depth.apply_to(schema))):
                rules = ''.join(f' {str(constraint).rstrip(".")}.'
                                for constraint in schema.constraints)
                raise model.PlanError(
                    f'Cannot use {where}: {self._name} needs a valid '
                    f'{schema.type.lower()} for {key}.{rules}')

    def _accepts(self, key: str, value: Any, with_constraints: bool) -> bool:
        if value is None:
            return not self._schemata[key].required
        try:
            properties.Property(self._schemata[key], key, self._context,
                                ).get_value(value, with_constraints)
        except (exception.StackValidationFailed, TypeError, ValueError):
            # Heat's message would show the value, which may be a secret.
            return False
        return True


def _looks_up(schema: properties.Schema) -> bool:
    children = schema.schema or {}
    return (any(isinstance(constraint, constraints.CustomConstraint)
                for constraint in schema.constraints)
            or any(map(_looks_up, children.values())))


def _values_to_check(plan: plans.Plan) -> Iterator[tuple[str, str, Any]]:
    """Yield (property, description, value), the members' own values first.

    An entry that no member uses is left out, so it can be a placeholder.
    """
    spec = plan.asked.spec
    special = {zone: _not_shared(spec, zone)
               for zone in (None, *spec.overrides)}

    for member in map(model.Member.as_defined, plan.changing()):
        if member.name in plan.waiting:
            continue
        for key, value in special.get(member.zone, special[None]).items():
            entry = value.entry(member, spec.start_index)
            if spec.schema.holds_function(entry):
                continue
            yield (key, f'the value for member {member.name} in {value.where}',
                   spec.substitute(entry, member))

    # A zone's own values are checked even before it has members.
    for zone in spec.overrides:
        for key, value in special[zone].items():
            if (isinstance(value, values.SharedValue)
                    and not spec.has_variables(value.value)):
                yield key, value.where, value.value


def _not_shared(spec: definitions.MemberSpec, zone: Optional[str],
                ) -> dict[str, values.Value]:
    overrides = spec.overrides.get(zone or '', ())
    return {key: value for key, value in spec.values_in(zone).items()
            if key in overrides or not isinstance(value, values.SharedValue)
            or spec.has_variables(value.value)}
