"""Try the zoned group on a real Heat whose servers are simulated."""

import argparse
import contextlib
import pprint
import signal
import sys

from heatclient import exc
from heatclient.common import template_utils, utils

from tools import stacks
from tools.sandbox import demo, picture, process, simulator


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog='sandbox', description=__doc__)
    parser.add_argument(
        '--zone', action='append', default=[], metavar='NAME[=STATE]',
        help=f'add a zone to {", ".join(simulator.DEFAULT_ZONES)}, or set '
             f'its state: {", ".join(simulator.ZONE_STATES)}')
    commands = parser.add_subparsers(dest='command', required=True)
    commands.add_parser('demo', help='take a group through its life')
    commands.add_parser('serve', help='stay up for the openstack client')
    run = commands.add_parser('run', help='create a stack from a template')
    run.add_argument('template')
    run.add_argument('-e', '--environment', action='append')
    run.add_argument('-P', '--parameter', action='append', metavar='KEY=VALUE')

    args = parser.parse_args()
    args.zones = {name.strip(): state.strip() or simulator.UP
                  for name, _, state in (z.partition('=') for z in args.zone)}
    if not set(args.zones.values()) <= set(simulator.ZONE_STATES):
        parser.error(f"a zone's state is one of {simulator.ZONE_STATES}")
    return args


def _run(sandbox: process.Sandbox, args: argparse.Namespace) -> None:
    files, template = template_utils.get_template_contents(args.template)
    more_files, environment = (
        template_utils.process_multiple_environments_and_files(
            args.environment))
    stack = stacks.Stack.create(
        sandbox.client(), template, files={**files, **more_files},
        environment=environment, timeout=3600,
        parameters=utils.format_parameters(args.parameter))
    print(picture.draw([], sandbox.cloud.existing(stack.id)))
    pprint.pprint(stack.outputs())


def _serve(sandbox: process.Sandbox) -> None:
    print(f'# Paste these into another shell. The log is {sandbox.log}')
    for name, value in sandbox.client_variables().items():
        print(f'export {name}={value}', flush=True)
    print(f'export PATH={sys.prefix}/bin:$PATH', flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        signal.pause()


def main() -> None:
    args = _parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with process.Sandbox() as sandbox:
        for zone, state in args.zones.items():
            sandbox.cloud.set_zone(zone, state)
        try:
            if args.command == 'demo':
                demo.run(sandbox)
            elif args.command == 'run':
                _run(sandbox, args)
            else:
                _serve(sandbox)
        except (exc.BaseException, stacks.UnexpectedOutcome, OSError) as error:
            sys.exit(str(error))


if __name__ == '__main__':
    main()
