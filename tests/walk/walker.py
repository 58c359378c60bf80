"""One stack on its walk: it sends requests, and tells the judge of each."""

import random
import time

from tests.walk import judge, model
from tools import stacks

TIMEOUT = 90


class Walker:

    def __init__(self, sandbox, seed):
        self.sandbox = sandbox
        self.random = random.Random(seed)
        # By turns, so that any four seeds in a row cover every shape.
        self.shape = model.Shape(template_members=seed % 2 == 0,
                                 inside_a_template=seed % 4 in (0, 3))
        # The last valid request, which a clean update repeats.
        self.request = model.first_request(self.random)
        self.is_settled = False
        self.stack = None
        self._started = time.time()
        self._log = [f'Seed {seed}: {self.shape}']

    def note(self, text):
        self._log.append(f'{time.time() - self._started:6.2f} {text}')

    def create(self):
        self.note(f'  create {self.request}')
        self.stack = stacks.Stack.create(
            self.sandbox.client(), expect=None, timeout=TIMEOUT,
            **model.stack_fields(self.shape, self.request))
        self.judge = judge.Judge(self.sandbox.cloud, self.stack.id,
                                 self.shape, self.request)
        self.expect('CREATE_COMPLETE')
        self.settle()

    def delete(self):
        self.note('delete')
        self.stack.delete()
        self.judge.check_nothing_is_left()

    def edited(self):
        return model.edited(self.request, self.random, self.judge.servers,
                            self.is_settled)

    def send(self, request, rollback=False):
        """Begin an update, of which the judge does not hear."""
        self.note(f'  update {request}{" or roll back" if rollback else ""}')
        self.stack.update(expect=None, disable_rollback=not rollback,
                          **model.stack_fields(self.shape, request))

    def begin_update(self, request, rollback=False):
        self.is_settled = False
        self.request = request._replace(image='linux', ending=None)
        self.judge.hear_update(request)
        self.send(request, rollback)

    def expect(self, *statuses):
        """Wait for an action to end in one of these, and return the stack."""
        def action(status):
            return status.partition('_')[0]

        def ended():
            shown = self.stack.show()
            return (shown.action in map(action, statuses)
                    and shown.status != 'IN_PROGRESS' and shown)

        shown = stacks.wait_until(ended, TIMEOUT)
        self.note(f'  {shown.stack_status}: {shown.stack_status_reason}')
        judge.require(shown.stack_status in statuses,
                      f'{shown.stack_status}: {shown.stack_status_reason}')
        return shown

    def settle(self):
        self.judge.settle(self.request, self.stack.outputs())
        self.is_settled = True
        self.note('  settled ' + ' '.join(
            f'{name}:{server.zone}'
            for name, server in sorted(self.judge.servers.items())))

    def group_owner(self):
        """Return the stack that holds the group and its policies."""
        if self.shape.inside_a_template:
            return self.stack.nested('inner')
        return self.stack

    def ledger(self):
        return [thing for kind in ('server', 'volume') for thing
                in self.sandbox.cloud.history(self.stack.id, kind)]

    def report(self):
        def moment(when):
            return f'{when - self._started:6.2f}' if when else ' ' * 6

        return '\n'.join([*self._log, '', ' built   gone', *(
            f'{moment(t.created)} {moment(t.deleted)} {t.kind} {t.name} '
            f'{t.id[:8]} {t.zone or ""} {t.properties.get("user_data", "")}'
            f'{" broken" if t.broken else ""}'
            for t in (self.ledger() if self.stack else ()))])
