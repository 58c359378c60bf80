"""A plugin that fails the first poll for the members that have started."""

from oslo_db import exception

from .heat_zonegroup.internals import records


def resource_mapping():
    progress = records.progress

    def fail_once(stack_id, names=None):
        if names is None:
            return progress(stack_id)
        records.progress = progress
        raise exception.DBConnectionError('injected fault')

    records.progress = fail_once
    return {}
