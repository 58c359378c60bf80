"""Time the planner alone, on groups too large to build."""

from collections.abc import Iterator
import timeit
from typing import Any

from heat_zonegroup import schema
from heat_zonegroup.planning import change, model, rollout
from heat_zonegroup.planning.spec import request, values

SIZES = (1000, 10000, 100000)

_ZONES = [f'az{number}' for number in range(100)]
_DOMAINS = {zone: {'domain': [f'site{number % 4}', f'room{number % 20}']}
            for number, zone in enumerate(_ZONES)}
_SCHEMA = values.MemberSchema(frozenset({'availability_zone'}))


def _request(count: int, image: str = 'old', **properties: Any,
             ) -> request.Request:
    defaults = {key: value.default for key, value in schema.PROPERTIES.items()}
    return request.parse({
        **defaults, 'count': count, 'availability_zones': _ZONES,
        'resource_def': {'type': 'Server', 'metadata': None, 'properties': {
            'name': 'web%index%-%zone%', 'image': image}},
        **properties}, _SCHEMA)


def _changes(size: int) -> dict[str, tuple[int, dict[str, Any]]]:
    """Return the size before, and the properties after, of each change."""
    return {
        'Create': (0, {'count': size}),
        'Grow into one new zone': (size // 2, {
            'count': size,
            'availability_zones': [*_ZONES, *['new'] * 100]}),
        'Shrink by half': (size, {'count': size // 2}),
        'Evacuate half the zones': (size, {
            'count': size, 'availability_zones': _ZONES[:50],
            'rebalance': 'evacuate'}),
        'Even out over failure domains': (size, {
            'count': size, 'availability_zones': _ZONES[:-13],
            'zone_settings': _DOMAINS, 'rebalance': 'even'}),
        'Roll one at a time, with a temporary member': (size, {
            'count': size, 'image': 'new'}),
    }


def _seconds(size: int, title: str) -> float:
    before, properties = _changes(size)[title]
    built = change.decide(_request(before), model.Observed())
    members = built.target.members
    definitions = {name: built.definition(members[name]) for name in members}
    layout = built.target._replace(members={
        name: member._replace(health=model.Health.HEALTHY)
        for name, member in members.items()})

    def plan() -> None:
        decided = change.decide(_request(**properties),
                                model.Observed(layout, definitions))
        policy = rollout.Policy(min_in_service=size)
        decided.steps(policy if decided.is_rollout(policy)
                      else rollout.AT_ONCE)

    return min(timeit.repeat(plan, 'import gc; gc.enable()', number=1,
                             repeat=3))


def rows() -> Iterator[list[str]]:
    for title in _changes(0):
        yield [title, *(f'{_seconds(size, title):.2f} s' for size in SIZES)]
