"""What resource_def gives the zone property, which may place the members."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Union


class ZoneList(NamedTuple):
    """Zones to spread over; none if the property leaves that to the group."""

    zones: Sequence[Any] = ()


class ZoneMap(NamedTuple):
    """A zone for each member by name."""

    pins: Mapping[int, str]

    @property
    def zones(self) -> Sequence[Any]:
        return list(dict.fromkeys(self.pins.values()))


class FixedZone(NamedTuple):
    """One value for all members, in which index_var may appear."""

    value: Any
    zones: Sequence[Any] = ()


ZoneSource = Union[ZoneList, ZoneMap, FixedZone]
