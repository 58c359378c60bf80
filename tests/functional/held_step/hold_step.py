"""A plugin that holds a step at a chosen point, for a test to interfere.

The file POINT.hold beside heat.conf asks for that. The next step to arrive
gives it the name that it contains, and goes on when that file is gone.
"""

import pathlib
import time

from heat.engine import stack
from oslo_config import cfg

from .heat_zonegroup.internals import traversal, writes

_DIRECTORY = pathlib.Path(cfg.CONF.config_file[0]).parent


def _hold(point):
    for request in _DIRECTORY.glob(f'{point}.hold'):
        held = request.rename(_DIRECTORY / request.read_text())
        while held.exists():
            time.sleep(0.02)


def _hold_around(owner, name, before=None, after=None):
    original = getattr(owner, name)

    def held(*args, **kwargs):
        _hold(before)
        result = original(*args, **kwargs)
        _hold(after)
        return result

    setattr(owner, name, held)


def resource_mapping():
    _hold_around(traversal, 'begin', 'planned', 'stored')
    _hold_around(stack.Stack, '_compute_convg_dependencies', 'half_stored')
    _hold_around(writes, 'carry_over', after='carried')
    _hold_around(traversal.Traversal, 'start', after='starting')
    _hold_around(writes, 'delete_unused_templates', 'finished')
    return {}
