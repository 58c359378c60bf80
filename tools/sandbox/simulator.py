"""The simulated cloud: zones, and a ledger of what was built in them.

It is a SQLite file, so it outlives a killed engine and other processes can
read it.
"""

import contextlib
import json
import pathlib
import sqlite3
import time
from typing import Any, NamedTuple, Optional

FILE_NAME = 'cloud.db'
DEFAULT_ZONES = ('az1', 'az2', 'az3', 'az4')

# A full zone is listed as available, but its servers end in ERROR.
ZONE_STATES = UP, FULL, DISABLED = ('up', 'full', 'disabled')

# How Nova's servers API can misbehave. A short page is merely a low max_limit.
NOVA_FAULTS = HANGS, TIMES_OUT, FAILS, LISTS_NOTHING, SHORT_PAGES = (
    'hangs', 'times out', 'fails', 'lists nothing', 'short pages')

_TABLES = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS zones (name PRIMARY KEY, state);
CREATE TABLE IF NOT EXISTS listings (time);
CREATE TABLE IF NOT EXISTS things (
    id PRIMARY KEY, kind, root_stack, slot, properties, broken,
    created, ready, deleted);
CREATE TABLE IF NOT EXISTS updates (thing, started, ready);
CREATE TABLE IF NOT EXISTS locks (thing PRIMARY KEY, locked);
CREATE TABLE IF NOT EXISTS statuses (thing PRIMARY KEY, status, task_state);
CREATE TABLE IF NOT EXISTS standing_zones (thing PRIMARY KEY, zone);
CREATE TABLE IF NOT EXISTS settings (name PRIMARY KEY, value);
CREATE TABLE IF NOT EXISTS server_calls (method);
"""


class Thing(NamedTuple):
    """A simulated server, volume or port."""

    id: str
    kind: str
    root_stack: str
    # The same for a Heat resource and for each of its replacements.
    slot: str
    properties: dict[str, Any]
    broken: bool
    created: float
    ready: float
    deleted: Optional[float]

    @property
    def name(self) -> str:
        return str(self.properties.get('name') or self.id)

    @property
    def zone(self) -> Optional[str]:
        return self.properties.get('availability_zone') or None


class Condition(NamedTuple):
    """What its service says of a thing, whatever Heat believes."""

    status: str
    task_state: Optional[str]
    zone: Optional[str]


class Cloud:

    def __init__(self, directory: pathlib.Path) -> None:
        self._path = directory / FILE_NAME

    def _sql(self, statement: str, *values: Any) -> list[Any]:
        with contextlib.closing(sqlite3.connect(
                self._path, timeout=60, isolation_level=None)) as connection:
            connection.execute('PRAGMA synchronous = OFF')
            return connection.execute(statement, values).fetchall()

    def reset_zones(self) -> None:
        """Bring back the default zones, and a Nova that behaves."""
        with contextlib.closing(sqlite3.connect(self._path)) as connection:
            connection.executescript(
                _TABLES + 'DELETE FROM zones; DELETE FROM settings;')
        for zone in DEFAULT_ZONES:
            self.set_zone(zone, UP)

    def set_zone(self, zone: str, state: Optional[str]) -> None:
        """Add a zone or change its state; None removes it for good."""
        self._sql('REPLACE INTO zones VALUES (?, ?)', zone, state)

    def zones(self) -> dict[str, str]:
        return dict(self._sql('SELECT * FROM zones WHERE state IS NOT NULL'))

    def count_listing(self) -> None:
        self._sql('INSERT INTO listings VALUES (?)', time.time())

    def listings(self) -> int:
        return len(self._sql('SELECT * FROM listings'))

    def count_server_call(self, method: str) -> None:
        self._sql('INSERT INTO server_calls VALUES (?)', method)

    def server_calls(self) -> list[str]:
        """Return the method of each request to Nova's servers API so far."""
        return [method for method, in self._sql('SELECT * FROM server_calls')]

    def set_nova_fault(self, fault: Optional[str]) -> None:
        self._set('fault', fault)

    def nova_fault(self) -> Optional[str]:
        return self._setting('fault')

    def set_soft_deletes(self, enabled: bool) -> None:
        """Act as a Nova that has a reclaim_instance_interval."""
        self._set('soft deletes', enabled)

    def soft_deletes(self) -> bool:
        return bool(self._setting('soft deletes'))

    def set_default_zone(self, zone: str) -> None:
        """Choose where the next servers that are given no zone will stand."""
        self._set('default zone', zone)

    def default_zone(self) -> str:
        return self._setting('default zone') or DEFAULT_ZONES[0]

    def _set(self, name: str, value: Any) -> None:
        self._sql('REPLACE INTO settings VALUES (?, ?)', name, value)

    def _setting(self, name: str) -> Optional[str]:
        return dict(self._sql('SELECT * FROM settings')).get(name)

    def set_status(self, thing_id: str, status: str,
                   task_state: Optional[str] = None) -> None:
        """Change a thing behind Heat's back. To lose it, delete() it.

        A server that is DELETED is gone but still listed. UNKNOWN puts a
        server in a cell that is down, and a volume out of reach.
        """
        self._sql('REPLACE INTO statuses VALUES (?, ?, ?)', thing_id, status,
                  task_state)
        if status == 'DELETED':
            self.delete(thing_id)

    def set_standing_zone(self, thing_id: str, zone: str) -> None:
        self._sql('REPLACE INTO standing_zones VALUES (?, ?)', thing_id, zone)

    def condition(self, thing_id: str) -> Optional[Condition]:
        return self._conditions('id = ?', thing_id).get(thing_id)

    def server_conditions(self) -> dict[str, Condition]:
        """Return those of every stack's servers, by ID."""
        return self._conditions('kind = ?', 'server')

    def _conditions(self, which: str, value: str) -> dict[str, Condition]:
        return {thing_id: Condition(*rest) for thing_id, *rest in self._sql(
            f"""SELECT id, CASE WHEN broken THEN 'ERROR'
                                WHEN ready > ? THEN 'BUILD'
                                ELSE coalesce(status, 'ACTIVE') END,
                       task_state, zone
                FROM things LEFT JOIN statuses ON statuses.thing = id
                     LEFT JOIN standing_zones ON standing_zones.thing = id
                WHERE {which} AND (deleted IS NULL OR status = 'DELETED')
            """, time.time(), value)}

    def create(self, thing_id: str, kind: str, root_stack: str, slot: str,
               properties: dict[str, Any], broken: bool, seconds: float,
               ) -> None:
        now = time.time()
        zone = str(properties.get('availability_zone') or '').partition(':')[0]
        self.set_standing_zone(thing_id, zone or self.default_zone())
        self._sql('INSERT INTO things VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)',
                  thing_id, kind, root_stack, slot, json.dumps(properties),
                  broken, now, now + seconds)

    def update(self, thing_id: str, properties: dict[str, Any], broken: bool,
               seconds: float) -> float:
        """Change a thing in place, and return when it is ready again."""
        now = time.time()
        self._sql('UPDATE things SET properties = ?, broken = ? WHERE id = ?',
                  json.dumps(properties), broken, thing_id)
        self._sql('INSERT INTO updates VALUES (?, ?, ?)', thing_id, now,
                  now + seconds)
        return now + seconds

    def updates(self, thing_id: str) -> list[tuple[float, float]]:
        return self._sql('SELECT started, ready FROM updates WHERE thing = ?',
                         thing_id)

    def set_locked(self, thing_id: str, locked: bool) -> None:
        """Make a thing's delete fail, or let it succeed again."""
        self._sql('REPLACE INTO locks VALUES (?, ?)', thing_id, locked)

    def is_locked(self, thing_id: str) -> bool:
        return bool(self._sql('SELECT 1 FROM locks WHERE thing = ? AND locked',
                              thing_id))

    def delete(self, thing_id: str) -> None:
        self._sql('UPDATE things SET deleted = ? '
                  'WHERE id = ? AND deleted IS NULL', time.time(), thing_id)

    def get(self, thing_id: Optional[str]) -> Optional[Thing]:
        found = self._select('id = ? AND deleted IS NULL', thing_id)
        return found[0] if found else None

    def history(self, root_stack: str, kind: str = 'server') -> list[Thing]:
        """Return all that a stack ever built, oldest first."""
        return self._select('root_stack = ? AND kind = ?', root_stack, kind)

    def existing(self, root_stack: str, kind: str = 'server') -> list[Thing]:
        return [t for t in self.history(root_stack, kind) if not t.deleted]

    def _select(self, condition: str, *values: Any) -> list[Thing]:
        rows = map(Thing._make, self._sql(
            f'SELECT * FROM things WHERE {condition} ORDER BY created',
            *values))
        return [row._replace(properties=json.loads(str(row.properties)))
                for row in rows]
