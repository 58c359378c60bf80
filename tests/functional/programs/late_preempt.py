"""Load a template resource, and give up on its lock as Heat would.

Usage: python -m tests.functional.programs.late_preempt MODE CONFIG STACK NAME
"""

import sys

from tests.functional.programs import stale_lock


def main(*arguments):
    loser, _definition, _stack = stale_lock.load(*arguments)
    loser._handle_cancel = lambda: print('cancelled')
    loser.handle_preempt()


if __name__ == '__main__':
    main(*sys.argv[1:])
