"""A plugin that fails the first poll for members that started early."""

import sys

from heat.engine import sync_point
from oslo_db import exception


def resource_mapping():
    get = sync_point.get

    def fail_once(*arguments):
        if not sys._getframe(1).f_globals['__name__'].endswith('.pace'):
            return get(*arguments)
        sync_point.get = get
        raise exception.DBConnectionError('injected fault')

    sync_point.get = fail_once
    return {}
