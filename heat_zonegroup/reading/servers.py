"""Find the servers and volumes at any depth of a group's members.

A record does not say what kind of resource it is, so the templates and their
registries are asked.
"""

from collections.abc import Callable, Collection
import functools
import json
from typing import NamedTuple, Optional

from heat.common import exception
from heat.engine import environment
from heat.engine.resources import volume_base
from heat.engine.resources.openstack.nova import server

from ..internals import records
from ..planning import standing


class Found(NamedTuple):
    member: int
    record: standing.Record
    # Whether Heat, in deleting the resource, would simply delete the thing.
    is_disposable: bool
    # Whether the environment leaves "replace" out of its restricted_actions.
    may_be_replaced: bool

    @property
    def id(self) -> str:
        return str(self.record.physical_id)

    @property
    def given_zone(self) -> str:
        zone = self.record.properties.get(server.Server.AVAILABILITY_ZONE)
        return str(zone or '').partition(':')[0]


def find(nested_id: str,
         members: Optional[Collection[int]] = None) -> list[Found]:
    """Return the servers for which Heat has an ID, in some members or all."""
    # A server cannot do without a flavor, so the rest need no template.
    return _find(nested_id, members, server.Server,
                 lambda record: server.Server.FLAVOR in record.properties)


def volumes_that_failed_a_check(nested_id: str,
                                members: Collection[int]) -> list[Found]:
    return _find(nested_id, members, volume_base.BaseVolume,
                 lambda record: record.failed_a_check)


def _find(nested_id: str,
          members: Optional[Collection[int]], kind: type,
          may_be_one: Callable[[standing.Record], bool]) -> list[Found]:
    names = None if members is None else set(map(str, members))
    owners = {stack_id: inner.member for stack_id, inner
              in records.inner_stacks(nested_id).items()
              if names is None or inner.member in names}
    candidates = [
        (name, record) for stack_id, record
        in records.resources([nested_id, *owners])
        for name in [owners.get(stack_id, record.name)]
        if (names is None or name in names) and record.physical_id
        and may_be_one(record)]
    templates = records.templates(
        {record.template_id for _, record in candidates})

    @functools.cache
    def registry(entries: str) -> environment.ResourceRegistry:
        return environment.Environment(
            {'resource_registry': json.loads(entries)}).registry

    found = []
    for name, record in candidates:
        # The template is gone if an update has just finished with it.
        body, env, _ = templates.get(record.template_id, ({}, {}, None))
        snippet = {key.lower().replace('_', ''): value for key, value in (
            body.get('resources') or body.get('Resources') or {}
        ).get(record.name, {}).items()}
        entries = registry(json.dumps(env.get('resource_registry', {})))
        try:
            resolved = entries.get_class_to_instantiate(snippet.get('type'),
                                                        record.name)
        except exception.HeatException:
            continue
        if issubclass(resolved, kind) and 'externalid' not in snippet:
            policy = str(snippet.get('deletionpolicy', 'delete')).lower()
            restricted = entries.get_rsrc_restricted_actions(record.name)
            found.append(Found(int(name), record, policy == 'delete',
                               'replace' not in restricted))
    return found
