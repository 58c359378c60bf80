"""Take examples/servers_over_zones.yaml through the life of a group."""

from typing import Any

from tools import stacks
from tools.sandbox import picture, process, simulator

TEMPLATE = process.REPOSITORY / 'examples/servers_over_zones.yaml'

# Each step: what it shows, the parameters it changes, the zones that are dead.
STEPS: tuple[tuple[str, dict[str, Any], tuple[str, ...]], ...] = (
    ('Create 4 servers in 2 zones', {'count': 4, 'zones': 'az1,az2'}, ()),
    ('Add a zone: nobody moves', {'zones': 'az1,az2,az3'}, ()),
    ('Grow to 6: the new zone catches up', {'count': 6}, ()),
    ('Remove web2', {'count': 5, 'remove': '2'}, ()),
    ('Shrink to 4: a fullest zone gives one up', {'count': 4}, ()),
    ('Try a new image on one canary',
     {'image': 'debian-13', 'max_updated': '1'}, ()),
    ('Roll it to the rest, zone by zone', {'max_updated': 'all'}, ()),
    ('az2 dies. Grow to 6: the new members fail over',
     {'count': 6}, ('az2',)),
    ('Drop az2 and evacuate it',
     {'zones': 'az1,az3', 'rebalance': 'evacuate'}, ('az2',)),
)


def run(sandbox: process.Sandbox) -> None:
    print(f'A real Heat engine with simulated servers.\n{picture.LEGEND}')
    template = TEMPLATE.read_text()
    parameters: dict[str, Any] = {}
    stack = None
    servers: list[simulator.Thing] = []
    for title, changes, dead_zones in STEPS:
        parameters.update(changes)
        for zone in dead_zones:
            sandbox.cloud.set_zone(zone, simulator.FULL)
        if stack is None:
            stack = stacks.Stack.create(sandbox.client(), template,
                                        parameters=parameters)
        else:
            stack.update(template, parameters=parameters)
        before, servers = servers, sandbox.cloud.existing(stack.id)
        print(f'\n{title}\n{picture.draw(before, servers, dead_zones)}',
              flush=True)
