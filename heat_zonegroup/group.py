"""The resource type, which hands each of Heat's calls to its module."""

from collections.abc import Iterator
from typing import Any, Optional

from heat.engine import scheduler, support

from . import (
    base,
    group_attributes,
    preview,
    scaling,
    schema,
    stock,
    updating,
    validation,
)
from .planning import change

_CHECK_BEGUN_KEY = 'check_begun'


class ZonedResourceGroup(base.Group):
    """A ResourceGroup that spreads its members over availability zones.

    Members are placed round-robin and then stay put: each keeps its name,
    its zone and its physical resource through any change of the count or of
    the zone list. A new member takes the lowest free name. For example::

      web:
        type: OS::Contrib::ZonedResourceGroup
        properties:
          count: 4
          start_index: 1
          availability_zones: [az1, az2, az3]
          resource_def:
            type: OS::Nova::Server
            properties:
              name: web%index%-%zone%
              flavor: [m1.large, m1.small]

    makes web1-az1, web2-az2, web3-az3 and web4-az1, with alternating
    flavors. Every property, attribute and update policy of
    OS::Heat::ResourceGroup applies, and rolling_update also takes
    zone_by_zone.
    """

    support_status = support.SupportStatus()

    PROPERTIES = tuple(schema.PROPERTIES)
    ATTRIBUTES = (*base.Group.ATTRIBUTES, *group_attributes.NAMES)

    properties_schema = schema.PROPERTIES
    attributes_schema = schema.ATTRIBUTES
    update_policy_schema = schema.UPDATE_POLICY

    _validated_plan: Optional[change.Change] = None

    # Validation and dry runs

    def validate_template(self) -> None:
        super().validate_template()
        with validation.reported_by(self):
            self._validated_plan = validation.validate(self)

    def validate_nested_stack(self) -> None:
        if self._validated_plan is not None:
            self.validate_members(self._validated_plan)

    def preview(self) -> list[Any]:
        with validation.reported_by(self):
            return preview.members(self)

    # Actions

    def handle_create(self) -> list[scheduler.TaskRunner]:
        runner = scheduler.TaskRunner(updating.converge, self)
        runner.start()
        return [runner]

    def handle_update(self, json_snippet: Any, tmpl_diff: Any, prop_diff: Any,
                      ) -> list[scheduler.TaskRunner]:
        self.data_delete(_CHECK_BEGUN_KEY)
        self.properties = json_snippet.properties(self.properties_schema,
                                                  self.context)
        self.update_policy = json_snippet.update_policy(
            self.update_policy_schema, self.context)
        return self.handle_create()

    def handle_adopt(self, resource_data: Optional[dict[str, Any]]) -> None:
        members = updating.adopted_template(self, resource_data or {})
        self.adopt_members(members, resource_data)

    def handle_check(self) -> None:
        self.data_set(_CHECK_BEGUN_KEY, 'true')
        super().handle_check()

    def check_check_complete(self, cookie: Any = None) -> bool:
        complete: bool = super().check_check_complete(cookie)
        if complete:
            self.data_delete(_CHECK_BEGUN_KEY)
        return complete

    def _needs_update(self, *args: Any, **kwargs: Any) -> bool:
        # Unless the nested stack failed it too, Heat takes a failed check for
        # "mark unhealthy" and replaces every member. A scaling can cause that.
        if self.resource_id and _CHECK_BEGUN_KEY in self.data():
            return True
        return bool(super()._needs_update(*args, **kwargs))

    def adjust(self, adjustment: float, adjustment_type: str,
               min_adjustment_step: Optional[int] = None,
               cooldown: Optional[float] = None) -> None:
        """Resize the group; OS::Heat::ScalingPolicy calls this."""
        scaling.adjust(self, scaling.Adjustment(
            adjustment, adjustment_type, min_adjustment_step, cooldown))

    # Attributes

    def FnGetAtt(self, key: str, *path: Any) -> Any:
        if self.properties.data.get('max_size') is not None:
            # A signal can outdate a cached value at any moment.
            return self.get_attribute(key, *path)
        return super().FnGetAtt(key, *path)

    def get_attribute(self, key: str, *path: Any) -> Any:
        if key in group_attributes.NAMES:
            return group_attributes.resolve(self, key, path)
        return super().get_attribute(key, *path)

    def _resolve_attribute(self, name: str) -> Any:
        # This serves "stack resource show", which leaves IDs to the outputs.
        if name in group_attributes.ABOUT_THE_LAYOUT:
            return self.get_attribute(name)
        return super()._resolve_attribute(name)

    def _current_skiplist(self) -> list[str]:
        return [str(name) for name in sorted(self.layout().retired)]

    def _resource_names(self, size: Optional[int] = None) -> Iterator[str]:
        if size is not None:
            return iter(super()._resource_names(size))
        return map(str, self.layout().members)


def resource_mapping() -> dict[str, type[ZonedResourceGroup]]:
    # Done here, so that with two installed copies the one that Heat
    # registers last, and therefore uses, is also the substitute.
    stock.allow_type_change(ZonedResourceGroup)
    return {'OS::Contrib::ZonedResourceGroup': ZonedResourceGroup}
