"""Let a live stack change between the stock group and this one in place."""

from collections.abc import Mapping

from heat.engine import resource
from heat.engine.resources.openstack.heat import resource_group

from ..planning import model
from ..planning.spec import text

# Where the stock group keeps the names that it must skip.
_SKIPLIST_KEY = 'name_blacklist'
# Resource data holds 64 KiB.
_MAX_SKIPLIST_NAMES = 10000


def allow(zoned_class: type[resource.Resource]) -> None:
    """Make Heat update, not replace, a group whose type changes."""
    resource_group.ResourceGroup.support_status.substitute_class = zoned_class
    zoned_class.support_status.substitute_class = resource_group.ResourceGroup


def is_in_place(live: resource.Resource, draft: resource.Resource) -> bool:
    """Return whether a group would go to or from this type in place."""
    return bool(
        hasattr(live, 'is_zoned_group') != hasattr(draft, 'is_zoned_group')
        and live.check_is_substituted(type(draft)))


def share_skiplist(live: resource.Resource, draft: resource.Resource) -> None:
    """Show the draft of a stock group the names that it would skip."""
    draft._data = live.data()


def read_skiplist(data: Mapping[str, str]) -> frozenset[int]:
    names = map(text.number, data.get(_SKIPLIST_KEY, '').split(','))
    return frozenset(name for name in names if name is not None)


def write_skiplist(group: resource.Resource, layout: model.Layout) -> None:
    """Record the gaps, so that a stock group would pick the same names."""
    end = max(layout.members, default=0)
    if end > _MAX_SKIPLIST_NAMES:
        return
    skipped = {name for name in layout.retired if name <= _MAX_SKIPLIST_NAMES}
    skipped.update(name for name in range(end) if name not in layout.members)
    if skipped != read_skiplist(group.data()):
        group.data_set(_SKIPLIST_KEY, ','.join(map(str, sorted(skipped))))
