"""Count the servers that each edit of the zone list destroys."""

import collections
from collections.abc import Iterator, Sequence
from typing import Any

from tools import stacks
from tools.benchmark import groups
from tools.sandbox import process

COLUMNS = ('Workaround', 'Zoned', 'Zoned, `rebalance: even`')

_EDITS: dict[str, Sequence[dict[str, Any]]] = {
    'Add a fourth zone': [{'zones': ('az1', 'az2', 'az3', 'az4')}],
    'Swap two zones in the list': [{'zones': ('az2', 'az1', 'az3')}],
    'Rotate the list': [{'zones': ('az2', 'az3', 'az1')}],
    'Drop a zone': [{'zones': ('az1', 'az2')}],
    'Remove both members of one zone, then grow back': [
        {'size': 4, 'removed': (0, 3)}, {'size': 6, 'removed': (0, 3)}],
}


def rows() -> Iterator[list[str]]:
    with process.Sandbox() as sandbox:
        for title, edits in _EDITS.items():
            yield [title,
                   _outcome(sandbox, groups.WORKAROUND, 'none', edits),
                   _outcome(sandbox, groups.ZONED, 'none', edits),
                   _outcome(sandbox, groups.ZONED, 'even', edits)]


def _outcome(sandbox: process.Sandbox, contender: str, rebalance: str,
             edits: Sequence[dict[str, Any]]) -> str:
    group = groups.Group(6, rebalance=rebalance)
    stack = stacks.Stack.create(sandbox.client(), **group.request(contender))
    for edit in edits:
        stack.update(**group._replace(**edit).request(contender))
    servers = sandbox.cloud.history(stack.id)
    spread = collections.Counter(str(s.zone) for s in servers
                                 if not s.deleted)
    destroyed = sum(1 for server in servers if server.deleted)
    return f'{destroyed} ({"/".join(str(spread[z]) for z in sorted(spread))})'
