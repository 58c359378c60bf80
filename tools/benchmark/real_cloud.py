"""Time the resizing of 100 servers under "python -m tools.cloud".

The same stack is timed as a stock group, and again after changing its type.
"""

import os
import time
from typing import Any

from heatclient import client
import openstack.config

from tools import stacks

SIZE = 100


def _template(group_type: str, count: int) -> dict[str, Any]:
    return {'heat_template_version': 'rocky', 'resources': {'group': {
        'type': group_type,
        'properties': {'count': count, 'resource_def': {
            'type': 'OS::Nova::Server',
            'properties': {'flavor': os.environ['ZONEGROUP_FLAVOR'],
                           'image': os.environ['ZONEGROUP_IMAGE'],
                           'networks': [{'allocate_network': 'none'}]}}}}}}


def main() -> None:
    heat = client.Client(
        '1', service_type='orchestration',
        session=openstack.config.get_cloud_region().get_session())
    stack = stacks.Stack.create(heat, _template(stacks.STOCK_GROUP, SIZE),
                                timeout=1800)
    for group_type in stacks.STOCK_GROUP, stacks.ZONED_GROUP:
        for work, count in (('add one', SIZE + 1), ('remove one', SIZE),
                            ('change nothing', SIZE)):
            started = time.perf_counter()
            stack.update(_template(group_type, count))
            print(f'{group_type}: {work}: '
                  f'{time.perf_counter() - started:.1f} s', flush=True)


if __name__ == '__main__':
    main()
