"""The things that people and clouds do to a stack.

An action takes the walker, and settles it if the stack ends up complete. To
add one, write it here and tell the judge what it gives the group cause to do.
"""

import time

from heatclient import exc

from tests.walk import judge, model
from tools import stacks
from tools.sandbox import simulator

_ACTIONS = []


def action(weight, only_when_settled=False):
    def register(function):
        _ACTIONS.append((function, weight, only_when_settled))
        return function
    return register


def take_one(walker):
    functions, weights = zip(*(
        (function, weight) for function, weight, only_when_settled in _ACTIONS
        if walker.is_settled or not only_when_settled))
    function, = walker.random.choices(functions, weights)
    walker.note(function.__name__)
    function(walker)


def _let_it_run(walker):
    """Pick the moment of an interruption, most often an early one."""
    time.sleep(1.5 * walker.random.random() ** 2)


def _update(walker, request):
    walker.begin_update(request)
    walker.expect('UPDATE_COMPLETE')
    walker.settle()


@action(5)
def update(walker):
    _update(walker, walker.edited())


@action(2)
def repeat_update(walker):
    _update(walker, walker.request)


@action(4)
def overtake(walker):
    walker.begin_update(walker.edited())
    _let_it_run(walker)
    _update(walker, walker.random.choice([walker.request, walker.edited()]))


@action(2)
def cancel(walker):
    walker.begin_update(walker.edited()._replace(ending=model.HANGS))
    _let_it_run(walker)
    walker.stack.heat.actions.cancel_without_rollback(walker.stack.path)
    walker.expect('UPDATE_FAILED')


def _expect_rollback(walker, request):
    walker.request = request
    walker.judge.hear_rollback(request)
    walker.expect('ROLLBACK_COMPLETE')
    walker.settle()


@action(2, only_when_settled=True)
def cancel_with_rollback(walker):
    before = walker.request
    walker.begin_update(walker.edited()._replace(ending=model.HANGS))
    _let_it_run(walker)
    walker.stack.heat.actions.cancel_update(walker.stack.path)
    _expect_rollback(walker, before)


@action(2, only_when_settled=True)
def fail_with_rollback(walker):
    before = walker.request
    request = walker.edited()
    walker.begin_update(
        walker.random.choice([request._replace(ending=model.FAILS),
                              request.with_broken_image()]), rollback=True)
    _expect_rollback(walker, before)


@action(1)
def break_image(walker):
    walker.begin_update(walker.edited().with_broken_image())
    walker.expect('UPDATE_FAILED')
    judge.require(walker.judge.broken_names(), 'It failed for another reason')


@action(2)
def fill_zone(walker):
    request = walker.edited()
    zone = walker.random.choice(request.zones)
    walker.note(f'  {zone} is full')
    walker.sandbox.cloud.set_zone(zone, simulator.FULL)
    walker.begin_update(request)
    shown = walker.expect('UPDATE_COMPLETE', 'UPDATE_FAILED')
    walker.sandbox.cloud.set_zone(zone, simulator.UP)
    if shown.status == 'COMPLETE':
        walker.settle()
    else:
        judge.require(walker.judge.broken_names(),
                      'It failed for another reason')


@action(.4)
def kill_engine(walker):
    walker.begin_update(walker.edited())
    _let_it_run(walker)
    walker.sandbox.kill()
    walker.sandbox.start()
    _update(walker, walker.request)


@action(1, only_when_settled=True)
def ask_the_impossible(walker):
    """Shrink the group in a way that it must refuse. No other may be."""
    request, names = walker.request, tuple(sorted(walker.judge.servers))
    count = len(names) - 1
    if count == request.count:
        count -= 1
    change, words = walker.random.choice([
        ({'protected': names}, 'protected_members'),
        ({'protected': (), 'removals': (*request.removals, ('nobody', None))},
         'nobody')])
    before = walker.ledger()
    try:
        walker.send(request._replace(count=count, **change))
    except exc.HTTPBadRequest as error:
        reason = error.error['error']['message']
    else:
        walker.is_settled = False
        reason = walker.expect('UPDATE_FAILED').stack_status_reason
    judge.require(words in reason, f'Refused for another reason: {reason}')
    judge.require(walker.ledger() == before, 'A refusal changed something')
    if not walker.is_settled:
        repeat_update(walker)


@action(2)
def check(walker):
    # The end of one check could not be told from that of the one before.
    if walker.stack.show().action == 'CHECK':
        return
    walker.stack.heat.actions.check(walker.stack.path)
    if walker.is_settled:
        walker.expect('CHECK_COMPLETE')
        walker.settle()
    else:
        walker.expect('CHECK_COMPLETE', 'CHECK_FAILED')
        walker.judge.hear_check()


def _suspend_and_resume(walker):
    walker.stack.heat.actions.suspend(walker.stack.path)
    walker.expect('SUSPEND_COMPLETE')
    walker.stack.heat.actions.resume(walker.stack.path)
    walker.expect('RESUME_COMPLETE')


@action(1, only_when_settled=True)
def suspend(walker):
    _suspend_and_resume(walker)
    walker.settle()


@action(2, only_when_settled=True)
def mark(walker):
    name = walker.random.choice(sorted(walker.judge.servers))
    members = walker.group_owner().nested('group')
    inside = walker.shape.template_members and walker.random.random() < .5
    walker.note(f'  {"the server in " if inside else ""}member {name}')
    if inside:
        members.nested(name).mark_unhealthy('server')
    else:
        members.mark_unhealthy(name)
    walker.judge.hear_mark(name, whole_member=not inside)
    walker.is_settled = False


def _begin_scaling(walker):
    """Signal a policy, and return a test of whether it has finished."""
    size = len(walker.judge.servers)
    policy, amount = walker.random.choice([
        (policy, amount) for policy, amount in (('up', 1), ('down', -1))
        if model.MIN_SIZE <= size + amount <= model.MAX_SIZE])
    owner = walker.group_owner()
    events = len(owner.events(policy))
    walker.note(f'  {policy}')
    walker.judge.hear_signal(walker.request, amount)
    owner.signal(policy)
    return lambda: len(owner.events(policy)) > events


@action(3, only_when_settled=True)
def signal(walker):
    stacks.wait_until(_begin_scaling(walker), walker.stack.timeout)
    walker.settle()


@action(2, only_when_settled=True)
def interrupt_scaling(walker):
    before = walker.ledger()
    _begin_scaling(walker)
    stacks.wait_until(lambda: walker.ledger() != before, walker.stack.timeout)
    walker.is_settled = False
    if walker.random.random() < .5:
        update(walker)
    else:
        walker.note('  suspend')
        _suspend_and_resume(walker)
