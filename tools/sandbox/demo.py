"""Take examples/servers_over_zones.yaml through the life of a group."""

from typing import Any, NamedTuple, Optional

from tools import stacks
from tools.sandbox import picture, process, simulator

TEMPLATE = process.REPOSITORY / 'examples/servers_over_zones.yaml'


class Step(NamedTuple):
    title: str
    parameters: dict[str, Any]
    dead_zones: tuple[str, ...] = ()
    lost_server: Optional[str] = None


STEPS = (
    Step('Create 4 servers in 2 zones', {'count': 4, 'zones': 'az1,az2'}),
    Step('Add a zone: nobody moves', {'zones': 'az1,az2,az3'}),
    Step('Grow to 6: the new zone catches up', {'count': 6}),
    Step('Remove web2', {'count': 5, 'remove': '2'}),
    Step('Shrink to 4: a fullest zone gives one up', {'count': 4}),
    Step('Try a new image on one canary',
         {'image': 'debian-13', 'max_updated': '1'}),
    Step('Roll it to the rest, zone by zone', {'max_updated': 'all'}),
    Step('web1 is deleted in Nova: auto_repair rebuilds it',
         {'auto_repair': True}, lost_server='web1'),
    Step('az2 dies. Grow to 6: the new members fail over', {'count': 6},
         dead_zones=('az2',)),
    Step('Drop az2 and evacuate it',
         {'zones': 'az1,az3', 'rebalance': 'evacuate'}, dead_zones=('az2',)),
)


def run(sandbox: process.Sandbox) -> None:
    print(f'A real Heat engine with simulated servers.\n{picture.LEGEND}')
    template = TEMPLATE.read_text()
    parameters: dict[str, Any] = {}
    stack = None
    servers: list[simulator.Thing] = []
    for title, changes, dead_zones, lost_server in STEPS:
        parameters.update(changes)
        for zone in dead_zones:
            sandbox.cloud.set_zone(zone, simulator.FULL)
        for server in servers:
            if server.name == lost_server:
                sandbox.cloud.delete(server.id)
        if stack is None:
            stack = stacks.Stack.create(sandbox.client(), template,
                                        parameters=parameters)
        else:
            stack.update(template, parameters=parameters)
        before, servers = servers, sandbox.cloud.existing(stack.id)
        print(f'\n{title}\n{picture.draw(before, servers, dead_zones)}',
              flush=True)
