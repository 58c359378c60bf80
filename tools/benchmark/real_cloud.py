"""Time a group of real servers under "python -m tools.cloud"."""

import argparse
import os
import time
from typing import Any

from heatclient import client
import openstack.config

from tools import stacks
from tools.benchmark import report

_TARGETS = {'create': 2, 'add one': 25, 'delete': 3}


def _template(group_type: str, count: int) -> dict[str, Any]:
    return {'heat_template_version': 'rocky', 'resources': {'group': {
        'type': group_type,
        'properties': {'count': count, 'resource_def': {
            'type': 'OS::Nova::Server',
            'properties': {'flavor': os.environ['ZONEGROUP_FLAVOR'],
                           'image': os.environ['ZONEGROUP_IMAGE'],
                           'networks': [{'allocate_network': 'none'}]}}}}}}


def _measure(heat: Any, group_type: str, size: int,
             ) -> dict[str, report.Measure]:
    times = [time.perf_counter()]
    stack = stacks.Stack.create(heat, _template(group_type, size),
                                timeout=1800)
    times.append(time.perf_counter())
    stack.update(_template(group_type, size + 1))
    times.append(time.perf_counter())
    stack.delete()
    times.append(time.perf_counter())
    return {work: report.Measure(end - start)
            for work, start, end in zip(_TARGETS, times, times[1:])}


def main() -> None:
    parser = argparse.ArgumentParser(prog='real_cloud', description=__doc__)
    parser.add_argument('--size', type=int, default=100,
                        help='servers in the group (default: %(default)s)')
    parser.add_argument('--zoned-only', action='store_true',
                        help='do not time the stock group')
    args = parser.parse_args()
    heat = client.Client(
        '1', service_type='orchestration',
        session=openstack.config.get_cloud_region().get_session())
    stock = ({} if args.zoned_only
             else _measure(heat, stacks.STOCK_GROUP, args.size))
    zoned = _measure(heat, stacks.ZONED_GROUP, args.size)
    report.print_timings(
        report.Row(f'{args.size} real servers: {work}', target,
                   stock.get(work), zoned[work])
        for work, target in _TARGETS.items())


if __name__ == '__main__':
    main()
