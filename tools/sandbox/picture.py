"""Draw zones against members, marking what the last step did to each."""

from collections.abc import Collection, Sequence

from tools.sandbox import simulator

LEGEND = '= kept   + added   ~ replaced   - removed'


def draw(before: Sequence[simulator.Thing], after: Sequence[simulator.Thing],
         dead_zones: Collection[str] = ()) -> str:
    """Return a line for each zone, with a column for each server's name."""
    old_ids = {server.id for server in before}
    old_slots = {server.slot for server in before}
    new_slots = {server.slot for server in after}

    cells = {(s.zone or 'no zone', s.name): '-'
             for s in before if s.slot not in new_slots}
    for server in after:
        cells[server.zone or 'no zone', server.name] = (
            '=' if server.id in old_ids
            else '~' if server.slot in old_slots else '+')

    names = sorted({name for _, name in cells}, key=lambda n: (len(n), n))
    zones = sorted({zone for zone, _ in cells}.union(dead_zones))
    width = max(map(len, zones), default=0)
    lines = []
    for zone in zones:
        row = '  '.join(cells[zone, name] + name if (zone, name) in cells
                        else ' ' * (len(name) + 1) for name in names)
        note = '  (dead)' if zone in dead_zones else ''
        lines.append(f'  {zone:{width}} | {row}{note}'.rstrip())
    return '\n'.join(lines)
