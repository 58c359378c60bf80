"""The keys of rolling_update that say how far a new revision may spread."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Optional

from .. import model
from . import text

# A parameter cannot be null, so these stand for that.
_NO_LIMIT = '', 'all', '-1'


class Limits(NamedTuple):
    max_updated: Optional[int] = None
    held: frozenset[int] = frozenset()
    zone_by_zone: bool = False


def parse(rolling_update: Optional[Mapping[str, Any]]) -> Limits:
    settings = rolling_update or {}
    given = settings.get('max_updated')
    limit = text.number(given)
    if limit is None and given is not None and (
            str(given).strip().lower() not in _NO_LIMIT):
        raise model.PlanError(
            'rolling_update.max_updated must be a whole number, or "all" or '
            '-1 for no limit.')
    held = text.member_names(settings.get('held_members'),
                             'rolling_update.held_members')
    return Limits(limit, held, bool(settings.get('zone_by_zone')))
