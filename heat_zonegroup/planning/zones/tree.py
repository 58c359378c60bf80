"""The listed zones as a tree of failure domains, with member counts."""

import collections
from collections.abc import Iterator, Mapping
from typing import Optional

from ..spec import zone_settings

Tally = Mapping[Optional[str], int]


class Node:
    """A zone, or a domain that holds zones and other domains.

    A node's level is its members divided by its weight. Siblings are in
    balance when all can be said to stand between the same two whole levels.
    """

    def __init__(self, parent: Optional['Node'] = None,
                 zone: Optional[str] = None, weight: int = 1) -> None:
        self.parent = parent
        self.zone = zone
        self.weight = weight
        self.members = 0
        self.children: list[Node] = []
        if parent is not None:
            parent.children.append(self)

    @property
    def level_filled(self) -> int:
        return self.members // self.weight

    @property
    def level_reached(self) -> int:
        return -(-self.members // self.weight)

    def upward(self) -> Iterator[tuple['Node', 'Node']]:
        """Yield (child, parent) for each link from here to the root."""
        node = self
        while node.parent is not None:
            yield node, node.parent
            node = node.parent


def build(zones: zone_settings.Zones, tally: Tally,
          ) -> tuple[Node, dict[str, Node]]:
    """Return the root of a new tree, and its leaves in list order."""
    root = Node()
    domains: dict[tuple[Node, str], Node] = {}
    leaves = {}
    for zone, weight in collections.Counter(zones.listed).items():
        parent = root
        for domain in zones.settings_of(zone).domain:
            if (parent, domain) not in domains:
                domains[parent, domain] = Node(parent)
            parent = domains[parent, domain]
        leaves[zone] = leaf = Node(parent, zone, weight)
        leaf.members = tally.get(zone, 0)
        for _, ancestor in leaf.upward():
            ancestor.members += leaf.members
    return root, leaves
