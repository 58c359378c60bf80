"""Two verbs that keep a group in balance: fill and drain."""

import collections
from collections.abc import Iterable, Iterator, Mapping
import heapq
import itertools
from typing import Optional

from .. import model
from ..spec import zone_settings
from . import tree


class Filler:
    """Hands out places in the emptiest zones.

    capacity holds the zones that may be used, each with the most members
    that it may end up with.
    """

    def __init__(self, zones: zone_settings.Zones, tally: tree.Tally,
                 capacity: Mapping[str, float]) -> None:
        self._root, leaves = tree.build(zones, tally)
        self._capacity = capacity
        # Twice round, so that any slice of one lap is a rotation.
        self._laps = [list(leaves[z].upward()) for z in zones.listed] * 2
        self._turns = {zone: turn for turn, zone in enumerate(zones.listed)}
        # For each domain, its children that have room, by level.
        self._levels: dict[tree.Node, dict[int, set[tree.Node]]] = (
            collections.defaultdict(dict))
        for leaf in leaves.values():
            if self._has_room(leaf):
                for child, parent in leaf.upward():
                    self._enter(child, parent)
        self._emptiest = {parent: levels[min(levels)]
                          for parent, levels in self._levels.items()}

    def has_room(self) -> bool:
        return self._has_room(self._root)

    def take(self, turn: int, last_zone: Optional[str] = None) -> str:
        """Return a zone for the member with this round-robin position.

        Among equally empty zones that is the one that its name last had, as
        it may have left a volume or an address there. Failing that it is the
        member's own, which makes a fresh group exact round-robin, or else the
        next in list order.
        """
        laps = self._laps[turn % (len(self._laps) // 2):]
        if last_zone in self._turns:
            laps.insert(0, self._laps[self._turns[last_zone]])
        emptiest = self._emptiest
        for links in laps:
            for child, parent in links:
                if child not in emptiest.get(parent, ()):
                    break
            else:
                return self._add_member(links)
        raise AssertionError('no zone has room')

    def _add_member(self, links: list[tuple[tree.Node, tree.Node]]) -> str:
        for child, parent in links:
            levels = self._levels[parent]
            levels[child.level_filled].remove(child)
            if not levels[child.level_filled]:
                del levels[child.level_filled]
            child.members += 1
            if self._has_room(child):
                self._enter(child, parent)
            self._emptiest[parent] = levels[min(levels)] if levels else set()
        zone = links[0][0].zone
        assert zone is not None
        return zone

    def _has_room(self, node: tree.Node) -> bool:
        if node.zone is None:
            return bool(self._levels.get(node))
        return node.members < self._capacity.get(node.zone, 0)

    def _enter(self, child: tree.Node, parent: tree.Node) -> None:
        self._levels[parent].setdefault(child.level_filled, set()).add(child)


def drain(zones: zone_settings.Zones, tally: tree.Tally,
          candidates: Iterable[model.Member]) -> Iterator[model.Member]:
    """Yield members from the zones that are furthest above their share.

    The candidates must be in listed zones. Their order breaks the ties.
    """
    root, leaves = tree.build(zones, tally)
    members = list(candidates)
    # Each node's heap holds (-level, position of a candidate, child), so its
    # top leads to the next member that the node would give up.
    heaps: dict[tree.Node, list[tuple[int, int, Optional[tree.Node]]]] = (
        collections.defaultdict(list))
    for position, member in enumerate(members):
        heaps[leaves[member.zone or '']].append((0, position, None))

    def offer(child: tree.Node, parent: tree.Node) -> None:
        if heaps[child]:
            heapq.heappush(heaps[parent],
                           (-child.level_reached, heaps[child][0][1], child))

    def gather(parent: tree.Node) -> None:
        for child in parent.children:
            gather(child)
            offer(child, parent)

    gather(root)
    while heaps[root]:
        member = members[heaps[root][0][1]]
        leaf = leaves[member.zone or '']
        heapq.heappop(heaps[leaf])
        for child, parent in leaf.upward():
            heapq.heappop(heaps[parent])
            child.members -= 1
            offer(child, parent)
        yield member


def surplus(tally: tree.Tally, quotas: Mapping[str, int],
            candidates: Iterable[model.Member]) -> list[model.Member]:
    """Return the first candidates of each zone that exceeds its quota."""
    excess = {zone: itertools.count(tally.get(zone, 0) - quota, -1)
              for zone, quota in quotas.items()}
    return [member for member in candidates
            if member.zone in excess and next(excess[member.zone]) > 0]


def count_zones(members: Iterable[model.Member],
                ) -> collections.Counter[Optional[str]]:
    return collections.Counter(member.zone for member in members)
