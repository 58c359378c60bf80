"""Try the zoned group on a real Heat whose servers are simulated."""

import argparse
import contextlib
import os
import pprint
import signal
import sys
from typing import Any

from heatclient import exc
from heatclient.common import template_utils, utils

from tools import stacks
from tools.sandbox import demo, picture, process, simulator

_STOP_SIGNALS = signal.SIGINT, signal.SIGTERM
_STATES = ', '.join(simulator.ZONE_STATES)


def _zone(argument: str) -> tuple[str, str]:
    name, _, state = (part.strip() for part in argument.partition('='))
    if not name or state not in ('', *simulator.ZONE_STATES):
        raise argparse.ArgumentTypeError(
            f'"{argument}" is not a name, or a name with one of the states '
            f'{_STATES}')
    return name, state or simulator.UP


def _file(path: str) -> str:
    if not os.path.isfile(path):
        raise argparse.ArgumentTypeError(
            f'no such file: {os.path.abspath(path)}')
    return path


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog='sandbox', description=__doc__)
    parser.set_defaults(zone=[])
    commands = parser.add_subparsers(dest='command', required=True)
    commands.add_parser('demo', help='take a group through its life')
    serve = commands.add_parser('serve',
                                help='stay up for the openstack client')
    run = commands.add_parser('run', help='create a stack from a template')
    run.add_argument('template', type=_file)
    run.add_argument('-e', '--environment', action='append', type=_file)
    run.add_argument('-P', '--parameter', action='append', metavar='KEY=VALUE')
    for command in serve, run:
        command.add_argument(
            '--zone', action='append', default=[], type=_zone,
            metavar='NAME[=STATE]',
            help=f'add a zone to {", ".join(simulator.DEFAULT_ZONES)}, or '
                 f'set its state: {_STATES}')
    return parser.parse_args()


def _read_stack(args: argparse.Namespace) -> dict[str, Any]:
    files, template = template_utils.get_template_contents(args.template)
    try:
        more_files, environment = (
            template_utils.process_multiple_environments_and_files(
                args.environment))
    except ValueError as error:
        sys.exit(f'Cannot read {" or ".join(args.environment)}: {error}')
    return {'template': template, 'files': {**files, **more_files},
            'environment': environment,
            'parameters': utils.format_parameters(args.parameter)}


def _run(sandbox: process.Sandbox, fields: dict[str, Any]) -> None:
    stack = stacks.Stack.create(sandbox.client(), timeout=3600, **fields)
    print(picture.draw([], sandbox.cloud.existing(stack.id)))
    if outputs := stack.outputs():
        pprint.pprint(outputs)


def _serve(sandbox: process.Sandbox) -> None:
    print(f'# The log is {sandbox.log}\n'
          '# Ctrl-C stops the sandbox and discards its stacks.\n'
          '# Paste these into another shell:')
    for name, value in sandbox.client_variables().items():
        print(f'export {name}={value}')
    print(f'export PATH={sys.prefix}/bin:$PATH', flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        signal.pause()


def _interrupt_once(*unused: Any) -> None:
    # tox repeats the signal, which would cut the clean-up short.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    args = _parse_arguments()
    for number in _STOP_SIGNALS:
        signal.signal(number, _interrupt_once)
    try:
        fields = _read_stack(args) if args.command == 'run' else {}
        with process.Sandbox() as sandbox:
            for zone, state in args.zone:
                sandbox.cloud.set_zone(zone, state)
            if args.command == 'demo':
                demo.run(sandbox)
            elif args.command == 'run':
                _run(sandbox, fields)
            else:
                _serve(sandbox)
    except KeyboardInterrupt:
        sys.exit('Interrupted.')
    except (exc.BaseException, stacks.UnexpectedOutcome, OSError) as error:
        sys.exit(str(error))


if __name__ == '__main__':
    main()
