"""The plumbing between a zoned group and its nested stack.

Nearly all of the plugin's use of Heat's private methods is here.
"""

from collections.abc import Callable, Iterator, Sequence
import contextlib
import math
from typing import Any, Optional

from heat.common import exception, timeutils
from heat.engine import output, stack, template
from heat.engine.resources.openstack.heat import resource_group

from .. import config, schema
from ..planning import change, model
from ..planning.spec import text
from ..reading import live
from . import lookup, nested_template, traversal

_CANCEL_IS_LOST_SECONDS = 10
_SETTLED_KEY = 'settled_template_id'


class Group(resource_group.ResourceGroup):
    """A ResourceGroup that is handed its nested templates ready-made."""

    _cancel: Optional[timeutils.Duration] = None
    _keeps_old_definitions = False
    _layout: Optional[model.Layout] = None
    _live: Optional[live.Group] = None

    def layout(self) -> model.Layout:
        """Return the members as the attributes describe them."""
        if self._layout is None:
            self._layout = live.describe(self.context, self.resource_id,
                                         self.data())
        return self._layout

    def live_counterpart(self, zone_property: str) -> live.Group:
        """Return the live group that this draft of it would update."""
        if self._live is None:
            self._live = live.Group()
            record = lookup.live_record(self.stack, self.name)
            # It may be of another type so far, which Heat will replace.
            with contextlib.suppress(nested_template.NotAGroup):
                if record is not None:
                    self._live = live.read(
                        self.context, record.physical_resource_id,
                        {datum.key: datum.value for datum in record.data},
                        record.properties_data, zone_property)
        return self._live

    def read_live(self, zone_property: str) -> live.Group:
        return live.read(self.context, self.resource_id, self.data(),
                         self._stored_properties_data, zone_property)

    def members_read_by_name(self) -> frozenset[int]:
        """Return the members that the rest of the template refers to."""
        names = set()
        for attribute in self.referenced_attrs():
            key, *path = ((attribute,) if isinstance(attribute, str)
                          else attribute)
            if key.startswith('resource.'):
                names.add(text.number(key.split('.')[1]))
            elif key in (self.REFS_MAP, schema.ZONES_MAP) and path:
                names.add(text.number(path[0]))
        return frozenset(name for name in names if name is not None)

    def draft(self, definitions: model.Definitions) -> stack.Stack:
        """Parse members with the files and environment of this request."""
        return self._parse(nested_template.build(definitions))

    def draft_as_built(self, definitions: model.Definitions, template_id: int,
                       ) -> stack.Stack:
        """Parse members with the files and environment that built them."""
        built_from = template.Template.load(self.context, template_id)
        draft = stack.Stack(
            self.context, self.name, template.Template(
                nested_template.build(definitions).t, files=built_from.files,
                env=built_from.env),
            owner_id=self.resource_id or self.name, parent_resource=self.name)
        draft.set_parent_stack(self.stack)
        return draft

    def mark_settled(self, settled: bool) -> None:
        self.data_set(_SETTLED_KEY, str(self.stack.t.id) if settled else '')

    def is_settled(self) -> bool:
        """Return whether the stack's template has been applied in full.

        The status cannot tell, as a check or a resume hides a failed update.
        """
        return bool(self.data().get(_SETTLED_KEY) == str(self.stack.t.id))

    def announce(self, action: str, status: str, message: str) -> None:
        self._add_event(action, status, message)

    def validate_members(self, plan: change.Change) -> None:
        """Validate one member in full for each set of zone properties."""
        if not plan.target.members:
            return
        try:
            nested = self.draft(plan.samples())
            nested.strict_validate = False
            nested.validate()
        except Exception as error:
            raise exception.StackValidationFailed(error, path=[
                self.stack.t.RESOURCES, f'{self.name}<{self.template_url}>',
            ]) from error

    def preview_members(self, members: template.Template,
                        is_live: Optional[Callable[[int], bool]]) -> list[Any]:
        """Preview a template, as an update if is_live is given."""
        self._nested = self._parse(members)
        previews: list[Any] = self._nested.preview_resources()
        # The dry run of an update fails on a previewed stack that stands for
        # no live one.
        for name, member in self._nested.items():
            if is_live and member.has_nested() and not is_live(int(name)):
                member._nested = None
        return previews

    def drop_preview(self) -> None:
        self._nested = None

    def adopt_members(self, members: template.Template,
                      data: Optional[dict[str, Any]]) -> None:
        self.create_with_template(self._with_outputs(members), {},
                                  adopt_data=data)

    def batch_timeout_mins(self, batches: int, pause_time: float) -> int:
        return math.ceil(self._update_timeout(batches, pause_time) / 60)

    def apply_template(self, members: template.Template,
                       timeout_mins: Optional[int], is_final: bool,
                       ) -> Iterator[None]:
        """A task that makes the nested stack match a template."""
        members = self._with_outputs(members)
        self._keeps_old_definitions = not is_final

        if self.resource_id is None:
            action = self.CREATE
            self.create_with_template(members, {}, timeout_mins)
        else:
            action = self.UPDATE
            if config.fast_updates():
                self._rpc_client = traversal.EngineClient(
                    self.stack.thread_group_mgr)
            # Heat silently drops an update that races the end of the last.
            before = self._nested_template_id()
            self.update_with_template(members, {}, timeout_mins)
            while self._nested_template_id() == before:
                yield
                self.update_with_template(members, {}, timeout_mins)

        while not self._check_status_complete(action):
            # Heat would wait for this action's outcome until the timeout.
            nested = lookup.stack_record(self.context, self.resource_id)
            if nested is None or nested.action not in (self.INIT, action):
                raise exception.Error(
                    'Stopped, because another action has taken over the '
                    'members.')
            yield
            if self._is_wanted_by_a_newer_operation():
                self.cancel_members()
        self._outputs = self._layout = None

    def cancel_members(self) -> None:
        """Stop the nested stack's update, if one is under way.

        Two cancels that race in Heat can leave a member's next update waiting
        for ever, so one is repeated only when it must have been lost.
        """
        nested = lookup.stack_record(self.context, self.resource_id)
        if (nested is not None and nested.status == self.IN_PROGRESS
                and (self._cancel is None or self._cancel.expired())):
            self._cancel = timeutils.Duration(_CANCEL_IS_LOST_SECONDS)
            super().handle_preempt()

    def handle_preempt(self) -> None:
        """Leave it to the operation under way to notice that it is overtaken.

        Heat can call this so late that it would cancel the newer operation.
        """

    def child_template_files(self, child_env: Any) -> Any:
        """Add the files that members yet to be updated still name."""
        if not (self._keeps_old_definitions and self.resource_id):
            return self.stack.t.files
        files = template.Template.load(self.context,
                                       self._nested_template_id()).files
        files.update(dict(self.stack.t.files))
        return files

    def _try_rollback(self) -> bool:
        # The nested stack could undo only its last step, and Heat would then
        # drop the template that undoes them all.
        return False

    def _is_wanted_by_a_newer_operation(self) -> bool:
        # Not by traversal: a cancel changes that too, before the status.
        parent = lookup.stack_record(self.context, self.stack.id)
        return (parent is not None
                and parent.status == self.status == self.IN_PROGRESS
                and parent.raw_template_id != self.stack.t.id)

    def _nested_template_id(self) -> Optional[int]:
        nested = lookup.stack_record(self.context, self.resource_id)
        return nested and nested.raw_template_id

    def _parse(self, members: template.Template) -> stack.Stack:
        return self._parse_nested_stack(f'{self.stack.name}-{self.name}',
                                        self._with_outputs(members), {})

    def _with_outputs(self, members: template.Template) -> template.Template:
        self._add_output_defns_to_template(members,
                                           list(members.t['resources']))
        return members

    def _nested_output_defns(self, resource_names: Sequence[str],
                             get_attr_fn: Callable[[Any], Any],
                             get_res_fn: Callable[[str], Any],
                             ) -> Iterator[output.OutputDefinition]:
        yield from super()._nested_output_defns(resource_names, get_attr_fn,
                                                get_res_fn)
        for key, *path in (attr for attr in self.referenced_attrs()
                           if not isinstance(attr, str)):
            if key == schema.ATTRIBUTES_BY_ZONE:
                yield output.OutputDefinition(
                    self._attribute_output_name(self.ATTR_ATTRIBUTES, *path),
                    {name: get_attr_fn([name, *path])
                     for name in resource_names})
