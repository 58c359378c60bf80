"""Provoke one of a threaded Heat's faults, and fail if it strikes.

Usage: python -m tests.functional.programs.threads MODE FAULT
"""

# First, because it chooses Heat's concurrency model.
from tools.sandbox import engine

# isort: split
import ast
import gc
import sys
import threading

from heat.engine.hot import functions

from heat_zonegroup.internals import fixes


def interrupt_with(work):
    """Let another thread do its work now, unless a fix makes it wait."""
    other = threading.Thread(target=work)
    other.start()
    other.join(0.5 if sys.argv[1] == 'mended' else None)


def many_threads():
    manager = engine.service.ThreadGroupManager()
    finish = threading.Event()
    running = manager.start('stack', finish.wait)
    try:
        for _ in range(1001):
            manager.start('stack', lambda: None).join()
        assert running in manager.groups['stack'].threads
    finally:
        finish.set()


def python_parser():
    # The interpreter changes threads within a parse only to collect garbage.
    collections = []

    def on_collection(phase, info):
        collections.append(phase)
        if len(collections) == 100:
            interrupt_with(lambda: ast.literal_eval('(1, True)'))

    nodes = [(number, True) for number in range(1000)]
    gc.set_threshold(1)
    gc.callbacks.append(on_collection)
    assert ast.literal_eval(repr(nodes)) == nodes
    assert len(collections) >= 100


def yaql_parser():
    def evaluate(expression):
        return functions.Yaql(None, 'yaql',
                              {'expression': expression}).result()

    tokens = []

    def on_call(frame, event, argument):
        if event == 'call' and frame.f_code.co_name == 'token':
            tokens.append(frame)
            if len(tokens) == 3:
                interrupt_with(lambda: evaluate('0'))

    evaluate('0')
    sys.setprofile(on_call)
    assert evaluate('1 + 2 + 3') == 6
    assert len(tokens) >= 3


if __name__ == '__main__':
    if sys.argv[1] == 'mended':
        fixes.apply()
    globals()[sys.argv[2]]()
