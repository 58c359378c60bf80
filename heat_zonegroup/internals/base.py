"""The base class through which a zoned group meets Heat's private hooks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
import math
from typing import Any, Optional

from heat.engine import output, resource, stack, template
from heat.engine.resources.openstack.heat import resource_group
from heat.objects import resource as db

from .. import schema
from ..planning import model

_SETTLED_KEY = 'settled_template_id'
_APPLIED_KEY = 'applied_template_id'
_CHECK_BEGUN_KEY = 'check_begun'


def is_settled(resource_data: Mapping[str, str]) -> bool:
    """Return whether a group's last update succeeded.

    Its status cannot tell, as a check or a resume hides a failed update.
    """
    return bool(resource_data.get(_SETTLED_KEY))


def last_applied(record: db.Resource) -> Optional[int]:
    """Return the template with which a group's update last succeeded."""
    data = {datum.key: datum.value for datum in record.data}
    template_id = data.get(_SETTLED_KEY) or data.get(_APPLIED_KEY)
    return int(template_id) if template_id else None


class GroupBase(resource_group.ResourceGroup):
    """A ResourceGroup whose members are stored, not derived from a count."""

    # Each copy of the plugin has its own classes, so this tells our groups.
    is_zoned_group = True
    # In a validation or a dry run, the live group, once that is read.
    counterpart: Any = None

    # What the subclass provides

    def layout(self) -> model.Layout:
        """Return the members as the attributes describe them."""
        raise NotImplementedError

    def check_replaceable(self, new_properties: Mapping[str, Any]) -> None:
        """Raise ResourceFailure if Heat must not replace the whole group."""
        raise NotImplementedError

    def preview_afresh(self) -> None:
        """Have a draft show a new group, as it replaces the live one."""
        raise NotImplementedError

    def preview_way_back(self, stock: resource.Resource) -> None:
        """Prepare the draft of a stock group that takes over from this one."""
        raise NotImplementedError

    def forget_members(self) -> None:
        """Drop what was read of the members, as they have changed."""
        self._outputs = self._nested = None

    # Heat's private methods and attributes, under public names

    @property
    def last_properties(self) -> Mapping[str, Any]:
        """The properties with which an operation last succeeded."""
        return self._stored_properties_data or {}

    def announce(self, action: str, status: str, message: str) -> None:
        self._add_event(action, status, message)

    def batch_timeout_mins(self, batches: int, pause_time: float) -> int:
        return math.ceil(self._update_timeout(batches, pause_time) / 60)

    def show_in_preview(self, draft: stack.Stack) -> None:
        self._nested = draft
        draft.set_parent_stack(self.stack)

    def with_outputs(self, members: template.Template) -> template.Template:
        """Add the outputs from which the group's attributes are read."""
        self._add_output_defns_to_template(members,
                                           list(members.t['resources']))
        return members

    # Markers in resource data, which may be lost

    def mark_settled(self, settled: bool) -> None:
        if not settled and is_settled(self.data()):
            self.data_set(_APPLIED_KEY, self.data()[_SETTLED_KEY])
        self.data_set(_SETTLED_KEY, str(self.stack.t.id) if settled else '')

    def mark_check_begun(self, begun: bool) -> None:
        if begun:
            self.data_set(_CHECK_BEGUN_KEY, 'true')
        elif _CHECK_BEGUN_KEY in self.data():
            self.data_delete(_CHECK_BEGUN_KEY)

    # Overrides

    def _needs_update(self, after: Any, before: Any,
                      after_props: Mapping[str, Any], *args: Any,
                      **kwargs: Any) -> bool:
        # Unless the nested stack failed it too, Heat takes a failed check for
        # "mark unhealthy" and replaces every member.
        if self.resource_id and _CHECK_BEGUN_KEY in self.data():
            return True
        try:
            return bool(super()._needs_update(after, before, after_props,
                                              *args, **kwargs))
        except resource.UpdateReplace:
            self.check_replaceable(after_props)
            raise

    def child_template_files(self, child_env: Any) -> Any:
        # The stock group mixes in the files of its previous template.
        return self.stack.t.files

    def _try_rollback(self) -> bool:
        # The nested stack could undo only its last step, and Heat would then
        # drop the template that undoes them all.
        return False

    def _resolve_attribute(self, name: str) -> Any:
        # This serves "stack resource show", which leaves IDs to the outputs.
        if name in schema.LAYOUT_ATTRIBUTES:
            return self.get_attribute(name)
        return super()._resolve_attribute(name)

    def _current_skiplist(self) -> list[str]:
        return [str(name) for name in sorted(self.layout().retired)]

    def _resource_names(self, size: Optional[int] = None) -> Iterator[str]:
        if size is not None:
            return iter(super()._resource_names(size))
        return map(str, self.layout().members)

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
