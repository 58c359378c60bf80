"""Runs an OpenStack program in a process of its own.

    launcher.py wsgi MODULE HOST:PORT [ARGUMENT...]
    launcher.py alone MODULE [ARGUMENT...]
    launcher.py in-turn MODULE [ARGUMENT...] [+ ARGUMENT...]...
    launcher.py together MODULE [ARGUMENT...] [+ ARGUMENT...]...

The last two call the module's main() once for each list of arguments. They
import it once and fork, because importing is most of the cost of a start.
A service that forks workers has to run alone: as a child, it would leave the
process group by which it is stopped.

This is a script, so that the services cannot import from the repository.
"""

import collections.abc
import gc
import importlib
import itertools
import os
import sys
import types
import typing

from oslo_utils import netutils

_SEPARATOR = '+'


def _import(name: str) -> types.ModuleType:
    # Importing makes little garbage, but sets off many collections.
    gc.disable()
    module = importlib.import_module(name)
    gc.freeze()
    gc.enable()
    return module


def _serve(name: str, address: str, *arguments: str) -> None:
    # Only the APIs need this.
    from gunicorn.app import base

    class Server(base.BaseApplication):
        def load_config(self) -> None:
            self.cfg.set('bind', address)
            self.cfg.set('threads', 16)
            self.cfg.set('timeout', 0)
            # A client can lose the race with the end of an idle connection.
            self.cfg.set('keepalive', 0)
            self.cfg.set('control_socket_disable', True)

        def load(self) -> typing.Any:
            return _import(name).application

    sys.argv = [name, *arguments]
    Server().run()


def _fork_each(name: str,
               arguments: list[str]) -> collections.abc.Iterator[int]:
    module = _import(name)
    for is_separator, group in itertools.groupby(
            arguments, _SEPARATOR.__eq__):
        if not is_separator:
            sys.argv = [name, *group]
            pid = os.fork()
            if not pid:
                sys.exit(module.main())
            yield pid


def main(mode: str, name: str, *arguments: str) -> int:
    # On import, and whatever its configuration says, a service guesses its
    # own address by connecting a socket to an outside one.
    netutils.get_my_ipv4 = lambda: '127.0.0.1'
    netutils.get_my_ipv6 = lambda: '::1'
    os.environ['OS_NOVA_DISABLE_EVENTLET_PATCHING'] = 'true'
    sys.argv = [name, *arguments] if mode == 'alone' else [name]

    if mode == 'wsgi':
        _serve(name, *arguments)
        return 0
    if mode == 'alone':
        return int(_import(name).main() or 0)
    children = _fork_each(name, list(arguments))
    if mode == 'in-turn':
        return any(os.waitpid(pid, 0)[1] for pid in children)
    # These are services: the first to end is a failure.
    list(children)
    os.wait()
    return 1


if __name__ == '__main__':
    sys.exit(main(*sys.argv[1:]))
