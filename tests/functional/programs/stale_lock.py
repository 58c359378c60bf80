"""Load a resource, wait for a line of input, then lock it as Heat would.

Usage: python -m tests.functional.programs.stale_lock MODE CONFIG STACK NAME
"""

# First, because it chooses Heat's concurrency model.
from tools.sandbox import engine  # noqa: F401

# isort: split
import sys

from heat.common import context, exception, messaging
from heat.engine import resource
from heat.objects import resource as db
from oslo_config import cfg

from heat_zonegroup.internals import fixes


def load(mode, config_file, stack_id, name):
    cfg.CONF(['--config-file', config_file], default_config_dirs=[])
    cfg.CONF.set_override('plugin_dirs', [])
    cfg.CONF.set_override('client_retry_limit', 1)
    messaging.setup()
    if mode == 'mended':
        fixes.apply()

    admin = context.get_admin_context()
    record = db.Resource.get_by_name_and_stack(admin, name, stack_id)
    return resource.Resource.load(admin, record.id, None, True, {})


def main(*arguments):
    loser, _definition, _stack = load(*arguments)
    print('loaded', flush=True)
    input()

    loser._calling_engine_id = 'loser'
    try:
        with loser._action_recorder(loser.UPDATE):
            print('locked')
    except exception.UpdateInProgress:
        print('refused')


if __name__ == '__main__':
    main(*sys.argv[1:])
