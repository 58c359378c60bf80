"""Find the balanced spread that takes the fewest moves to reach."""

from collections.abc import Mapping
import functools

from ..spec import zone_settings
from . import tree


def balanced(zones: zone_settings.Zones, limits: Mapping[str, tuple[int, int]],
             settled: tree.Tally, preferred: tree.Tally) -> dict[str, int]:
    """Return how many members each listed zone should have.

    limits holds the fewest and the most members that each zone can have.
    Of the balanced spreads, the result displaces the fewest of the settled
    members, and after that is the nearest to the preferred spread, whose
    total it shares.
    """
    root, _ = tree.build(zones, preferred)
    total = root.members

    @functools.cache
    def bounds(node: tree.Node) -> tuple[int, int]:
        if node.zone is not None:
            return limits[node.zone]
        fewest, most = zip(*map(bounds, node.children))
        return sum(fewest), sum(most)

    def at_level(node: tree.Node, level: int) -> int:
        fewest, most = bounds(node)
        return min(max(level * node.weight, fewest), most)

    def cost(node: tree.Node, members: int) -> int:
        if node.zone is None:
            return sum(cost(*share) for share in divide(node, members).items())
        moves = max(settled.get(node.zone, 0) - members, 0)
        return moves * (total + 1) + max(node.members - members, 0)

    @functools.cache
    def divide(domain: tree.Node, members: int) -> dict[tree.Node, int]:
        """Fill the children to the same level, then deal the remainder."""
        children = domain.children
        level, too_high = 0, members + 1
        while too_high - level > 1:
            middle = (level + too_high) // 2
            if sum(at_level(child, middle) for child in children) <= members:
                level = middle
            else:
                too_high = middle

        shares = {child: at_level(child, level) for child in children}
        # Taking the cheapest places is exact: a domain offers at most one,
        # and each further place in a zone costs no less than the last.
        places = sorted(
            ((cost(child, held + 1) - cost(child, held), child)
             for child in children
             for held in range(shares[child], at_level(child, level + 1))),
            key=lambda place: place[0])
        for _, child in places[:members - sum(shares.values())]:
            shares[child] += 1
        return shares

    def flatten(node: tree.Node, members: int) -> dict[str, int]:
        if node.zone is not None:
            return {node.zone: members}
        return {zone: quota for share in divide(node, members).items()
                for zone, quota in flatten(*share).items()}

    return flatten(root, total)
