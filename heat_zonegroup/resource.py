"""The resource type, which hands each of Heat's calls to its module."""

from collections.abc import Callable, Mapping
from typing import Any, Optional

from heat.common import exception
from heat.engine import scheduler, support

from . import TYPE_NAME, attributes, schema
from .actions import adopt, checks, preview, scale, update, validate
from .internals import base, nested_stack, policy
from .planning import model, plans
from .planning.spec import request, text
from .reading import live


class ZonedResourceGroup(base.GroupBase):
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
    zone_by_zone, max_updated and held_members.
    """

    support_status = support.SupportStatus()

    PROPERTIES = tuple(schema.PROPERTIES)
    ATTRIBUTES = (*base.GroupBase.ATTRIBUTES, *schema.OWN_ATTRIBUTES)

    properties_schema = schema.PROPERTIES
    attributes_schema = schema.ATTRIBUTES
    update_policy_schema = schema.UPDATE_POLICY

    _validated_plan: Optional[plans.Plan] = None
    _layout: Optional[model.Layout] = None

    # Validation and dry runs

    def validate_template(self) -> None:
        super().validate_template()
        # Heat goes by the name in the template, which may be an alias.
        policy.enforce(self.context, [TYPE_NAME])
        with checks.reported_by(self):
            self._validated_plan = validate.validate(self)

    def validate_nested_stack(self) -> None:
        if self._validated_plan is not None:
            checks.validate_samples(self, self._validated_plan, strict=False)

    def preview(self) -> list[Any]:
        with checks.reported_by(self):
            return preview.members(self)

    def preview_afresh(self) -> None:
        self.counterpart = live.LiveGroup()
        self.forget_members()

    def preview_way_back(self, stock: Any) -> None:
        preview.way_back(self, stock)

    def check_replaceable(self, new_properties: Mapping[str, Any]) -> None:
        protected = request.protected(new_properties['protected_members'])
        if guarded := protected.intersection(self.layout().members):
            raise exception.ResourceFailure(exception.Error(
                'The group is marked unhealthy, which would replace all its '
                f'members, but protected_members holds {text.members(guarded)}'
                '. Reset the mark, or lift the protection.'),
                self, self.UPDATE)

    # Actions

    def handle_create(self) -> list[scheduler.TaskRunner]:
        return [_started(update.apply, self)]

    def handle_update(self, json_snippet: Any, tmpl_diff: Any, prop_diff: Any,
                      ) -> list[scheduler.TaskRunner]:
        self.mark_check_begun(False)
        self.properties = json_snippet.properties(self.properties_schema,
                                                  self.context)
        self.update_policy = json_snippet.update_policy(
            self.update_policy_schema, self.context)
        return self.handle_create()

    def handle_preempt(self) -> None:
        """Leave it to the operation under way to notice that it is overtaken.

        Heat can call this so late that it would cancel the newer operation.
        """

    def handle_adopt(self, resource_data: Optional[dict[str, Any]]) -> None:
        adopt.adopt(self, resource_data or {})

    def handle_delete(self) -> scheduler.TaskRunner:
        nested = nested_stack.NestedStack(self, lambda: False)
        if nested.can_delete():
            return _started(nested.delete)
        return _started(_run, super().handle_delete,
                        super().check_delete_complete)

    def check_delete_complete(self, runner: scheduler.TaskRunner) -> bool:
        return bool(runner.step())

    def handle_suspend(self) -> scheduler.TaskRunner:
        return _started(self._after_scaling, super().handle_suspend,
                        super().check_suspend_complete)

    def check_suspend_complete(self, runner: scheduler.TaskRunner) -> bool:
        return bool(runner.step())

    def handle_check(self) -> scheduler.TaskRunner:
        self.mark_check_begun(True)
        return _started(self._after_scaling, super().handle_check,
                        super().check_check_complete)

    def check_check_complete(self, runner: scheduler.TaskRunner) -> bool:
        if runner.step():
            self.mark_check_begun(False)
        return bool(runner.done())

    def _after_scaling(self, begin: Callable[[], None],
                       is_complete: Callable[[], bool]) -> nested_stack.Task:
        """Run one of Heat's own actions once no scaling is under way."""
        yield from scale.wait_for_scaling(self)
        yield from _run(begin, is_complete)

    def adjust(self, adjustment: float, adjustment_type: str,
               min_adjustment_step: Optional[int] = None,
               cooldown: Optional[float] = None) -> None:
        """Resize the group; OS::Heat::ScalingPolicy calls this."""
        scale.adjust(self, scale.Adjustment(
            adjustment, adjustment_type, min_adjustment_step, cooldown))

    # Attributes

    def layout(self) -> model.Layout:
        if self._layout is None:
            self._layout = live.describe(self)
        return self._layout

    def forget_members(self) -> None:
        super().forget_members()
        self._layout = None

    def FnGetAtt(self, key: str, *path: Any) -> Any:
        given = self.properties.data
        if given.get('max_size') is not None or given.get('auto_repair'):
            # A signal can outdate a cached value at any moment.
            return self.get_attribute(key, *path)
        return super().FnGetAtt(key, *path)

    def get_attribute(self, key: str, *path: Any) -> Any:
        # The stock group ignores a path into refs_map.
        if key in schema.OWN_ATTRIBUTES or (key == self.REFS_MAP and path):
            return attributes.resolve(self, key, path)
        return super().get_attribute(attributes.with_member_key(key), *path)


def _run(begin: Callable[[], None], is_complete: Callable[[], bool],
         ) -> nested_stack.Task:
    begin()
    while not is_complete():
        yield


def _started(task: Callable[..., nested_stack.Task], *args: Any,
             ) -> scheduler.TaskRunner:
    runner = scheduler.TaskRunner(task, *args)
    runner.start()
    return runner
