"""The resource type, which hands each of Heat's calls to its module."""

from collections.abc import Callable, Iterator
from typing import Any, Optional

from heat.common import exception
from heat.engine import attributes, resource, scheduler, support

from . import attributes as group_attributes
from . import schema
from .actions import preview, scale, update, validate
from .internals import fixes, hooks, lease, policy, type_change
from .planning import change
from .planning.spec import request, text

_CHECK_BEGUN_KEY = 'check_begun'


class ZonedResourceGroup(hooks.Group):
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
    ATTRIBUTES = (*hooks.Group.ATTRIBUTES, *group_attributes.NAMES)

    properties_schema = schema.PROPERTIES
    attributes_schema = schema.ATTRIBUTES
    update_policy_schema = schema.UPDATE_POLICY

    _validated_plan: Optional[change.Change] = None

    # Validation and dry runs

    def validate_template(self) -> None:
        super().validate_template()
        with validate.reported_by(self):
            self._validated_plan = validate.validate(self)

    def validate_nested_stack(self) -> None:
        if self._validated_plan is not None:
            self.validate_members(self._validated_plan)

    def preview(self) -> list[Any]:
        with validate.reported_by(self):
            return preview.members(self)

    # Actions

    def handle_create(self) -> list[scheduler.TaskRunner]:
        runner = scheduler.TaskRunner(update.converge, self)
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
        members = update.adopted_template(self, resource_data or {})
        self.adopt_members(members, resource_data)

    def _after_scaling(self, begin: Callable[[], None],
                       is_complete: Callable[[], bool],
                       ) -> scheduler.TaskRunner:
        """Start one of Heat's own actions once no scaling is under way."""

        def task() -> Iterator[None]:
            while self.resource_id and (
                    yield from lease.is_held(self.context, self.resource_id)):
                yield
            begin()
            while not is_complete():
                yield

        runner = scheduler.TaskRunner(task)
        runner.start()
        return runner

    def handle_suspend(self) -> scheduler.TaskRunner:
        return self._after_scaling(super().handle_suspend,
                                   super().check_suspend_complete)

    def check_suspend_complete(self, runner: scheduler.TaskRunner) -> bool:
        return bool(runner.step())

    def handle_check(self) -> scheduler.TaskRunner:
        self.data_set(_CHECK_BEGUN_KEY, 'true')
        return self._after_scaling(super().handle_check,
                                   super().check_check_complete)

    def check_check_complete(self, runner: scheduler.TaskRunner) -> bool:
        if runner.step():
            self.data_delete(_CHECK_BEGUN_KEY)
        return bool(runner.done())

    def _needs_update(self, after: Any, before: Any, after_props: Any,
                      *args: Any, **kwargs: Any) -> bool:
        # Unless the nested stack failed it too, Heat takes a failed check for
        # "mark unhealthy" and replaces every member.
        if self.resource_id and _CHECK_BEGUN_KEY in self.data():
            return True
        try:
            return bool(super()._needs_update(after, before, after_props,
                                              *args, **kwargs))
        except resource.UpdateReplace:
            guarded = request.protected(after_props['protected_members'],
                                        ).intersection(self.layout().members)
            if guarded:
                raise exception.ResourceFailure(exception.Error(
                    'The group is marked unhealthy, which would replace all '
                    'its members, but protected_members holds '
                    f'{text.members(guarded)}. Reset the mark, or lift the '
                    'protection.'), self, self.UPDATE) from None
            raise

    def adjust(self, adjustment: float, adjustment_type: str,
               min_adjustment_step: Optional[int] = None,
               cooldown: Optional[float] = None) -> None:
        """Resize the group; OS::Heat::ScalingPolicy calls this."""
        scale.adjust(self, scale.Adjustment(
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
        if key == self.REFS_MAP and path:
            return attributes.select_from_attribute(
                self.get_attribute(key),
                (group_attributes.member_key(path[0]), *path[1:]))
        if key.startswith('resource.'):
            prefix, name, *rest = key.split('.', 2)
            key = '.'.join([prefix, group_attributes.member_key(name), *rest])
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
    type_name = 'OS::Contrib::ZonedResourceGroup'
    fixes.apply()
    policy.register(type_name)
    # Done here, so that with two installed copies the one that Heat
    # registers last, and therefore uses, is also the substitute.
    type_change.allow_type_change(ZonedResourceGroup)
    return {type_name: ZonedResourceGroup}
