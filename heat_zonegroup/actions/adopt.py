"""Take over exactly the members in a stack's abandon data."""

from collections.abc import Mapping
from typing import Any

from ..internals import base, nested_template
from ..planning import model, placement, standing, state
from ..planning.spec import text
from ..reading import live, properties
from . import checks


def adopt(group: base.GroupBase, data: Mapping[str, Any]) -> None:
    given = properties.at_run_time(group)
    raw = data.get('template') or {}
    definitions = nested_template.definitions(raw)
    stored = nested_template.stored_state(raw)
    if stored is not None:
        layout = stored.layout
    elif definitions:
        layout = model.Layout({
            name: standing.with_zone(model.Member(name),
                                     definition.get('properties'),
                                     given.zone_property)
            for name, definition in definitions.items()})
    else:
        layout, definitions = _written_by_hand(group, given, data)
    if layout.waiting:
        group.announce(group.action, group.IN_PROGRESS, (
            f'Heat takes {text.members(layout.waiting)} to be built from the '
            'files given now. If a file edit has yet to reach them, mark '
            'their servers unhealthy to apply it'))
    group.create_with_template(
        group.with_outputs(nested_template.build(definitions,
                                                 state.State(layout))),
        {}, adopt_data=data or None)


def _written_by_hand(group: base.GroupBase, given: properties.Given,
                     data: Mapping[str, Any],
                     ) -> tuple[model.Layout, model.Definitions]:
    """Read data without a template, which says who is there but not where."""
    names = sorted(nested_template.definitions(data))
    if not names:
        return model.Layout(), {}
    spec = checks.Checks(group, given, live.LiveGroup()).asked.spec
    spec.check_covered(map(model.Member, names))
    members = placement.number_within_zones(
        (model.Member(name, spec.pin(name)) for name in names), (),
        spec.start_index)
    return (model.Layout({m.name: m for m in members}, spec.start_index),
            {m.name: spec.definition(m) for m in members})
