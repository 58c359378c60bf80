"""Servers die and stop behind Heat's back. Importing this adds the actions."""

from tests.walk import actions, judge
from tools import stacks


def _pick(walker, fate):
    server = walker.judge.servers[
        walker.random.choice(sorted(walker.judge.servers))]
    walker.note(f'  the server of member {server.name} is {fate}')
    return server


def _update_around(walker, ailing, request):
    """Update, and require that no sound member is picked before this one."""
    before = set(walker.judge.servers)
    walker.begin_update(request)
    walker.expect('UPDATE_COMPLETE')
    walker.settle()
    picked = before - walker.judge.servers.keys() - request.named
    judge.require(
        not picked or ailing.name in {*picked, *request.named,
                                      *request.protected},
        f'Members {sorted(picked)} left before member {ailing.name}')


@actions.action(4, only_when_settled=True)
def kill_server(walker):
    status = walker.random.choice(['gone', 'DELETED', 'ERROR'])
    server = _pick(walker, status)
    if status == 'gone':
        walker.sandbox.cloud.delete(server.id)
    else:
        walker.sandbox.cloud.set_status(server.id, status)
    walker.judge.hear_mark(server.name, whole_member=False)

    if walker.request.auto_repair and walker.random.random() < .7:
        walker.note('  repair')
        owner = walker.group_owner()
        events = len(owner.events('repair'))
        walker.judge.hear_signal(walker.request, 0)
        owner.signal('repair')
        stacks.wait_until(lambda: len(owner.events('repair')) > events,
                          walker.stack.timeout)
        walker.settle()
    else:
        _update_around(walker, server,
                       walker.edited()._replace(auto_repair=True))
    judge.require(walker.sandbox.cloud.get(server.id) is None,
                  f'The dead server of member {server.name} is still there')


@actions.action(3, only_when_settled=True)
def stop_server(walker):
    """The judge hears nothing, as this is no cause to replace anything."""
    server = _pick(walker, 'SHUTOFF')
    walker.sandbox.cloud.set_status(server.id, 'SHUTOFF')
    if walker.random.random() < .5 and walker.stack.show().action != 'CHECK':
        walker.stack.heat.actions.check(walker.stack.path)
        walker.expect('CHECK_FAILED')
    _update_around(walker, server, walker.edited()._replace(
        auto_repair=walker.random.random() < .5))
    walker.sandbox.cloud.set_status(server.id, 'ACTIVE')
