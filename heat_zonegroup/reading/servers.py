"""Find the Nova servers at any depth of a group's members."""

import functools
import json
from typing import NamedTuple

from heat.common import exception
from heat.common.context import RequestContext
from heat.engine import environment
from heat.engine.resources.openstack.nova import server

from ..internals import records
from ..planning import standing


class Server(NamedTuple):
    member: int
    record: standing.Record


def find(context: RequestContext, nested_id: str) -> list[Server]:
    """Return every server for which Heat has an ID.

    A record does not say what it is, so the templates and their registries
    are asked.
    """
    stacks = records.inner_stacks(context, nested_id)
    # A server cannot do without a flavor, so the rest need no template.
    candidates = [
        (stack_id, record) for stack_id, record
        in records.resources(context, [nested_id, *stacks])
        if record.physical_id and server.Server.FLAVOR in record.properties]
    templates = records.templates(
        context, {record.template_id for _, record in candidates})

    @functools.cache
    def registry(entries: str) -> environment.ResourceRegistry:
        return environment.Environment(
            {'resource_registry': json.loads(entries)}).registry

    def is_server(record: standing.Record) -> bool:
        if record.template_id not in templates:
            return False
        raw, env, _ = templates[record.template_id]
        snippet = (raw.get('resources') or raw.get('Resources') or {}).get(
            record.name, {})
        try:
            return issubclass(
                registry(json.dumps(env.get('resource_registry', {})),
                         ).get_class_to_instantiate(
                    snippet.get('type') or snippet.get('Type'), record.name),
                server.Server)
        except exception.HeatException:
            return False

    return [Server(int(stacks[stack_id].member if stack_id in stacks
                       else record.name), record)
            for stack_id, record in candidates if is_server(record)]
