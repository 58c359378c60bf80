"""Speed must cost nothing. How much there is of it is for the benchmark."""

import json
import re

from tests.functional import base
from tests.functional.base import group, node, server
from tools import stacks
from tools.sandbox import process


class SafetyTest(base.SandboxTest):

    def test_nested_stack_holds_plain_members_and_none_is_updated(self):
        member = {**server(), 'metadata': {'role': 'db'}}
        self.create(group(6, member=member))
        self.update(group(7, member=member))
        members = self.stack.nested('group')
        shown = self.heat.stacks.template(members.path)['resources']
        self.assertEqual(list('0123456'), sorted(shown))
        for name, resource in members.resources().items():
            self.assertEqual('CREATE_COMPLETE', resource.resource_status)
            self.assertEqual([], resource.required_by)
            self.assertEqual({'role': 'db'}, shown[name]['metadata'])

    def test_unhealthy_resource_deep_in_any_member_is_repaired(self):
        self.create(group(6, member=node()))
        for name in '0', '5':
            self.stack.nested('group', name).mark_unhealthy('server')
        self.update(group(6, member=node()))
        self.assertEqual(['0', '5'], self.destroyed())
        self.assertEqual([], self.destroyed('volume'))

    def test_unchanged_member_that_always_replaces_itself_still_does(self):
        port = {'type': 'OS::Neutron::Port', 'properties': {
            'name': '%index%', 'network': 'n',
            'replacement_policy': 'REPLACE_ALWAYS'}}
        self.create(group(6, None, port))
        self.update(group(6, None, port))
        self.assertEqual(list('012345'), self.destroyed('port'))

    def test_stack_deletes_after_failure_cancellation_and_rollback(self):
        def last_is(**properties):
            return group(6, member=node(**{
                key: [usual] * 5 + [last] for key, (usual, last)
                in properties.items()}), indexed_properties=['metadata'])

        broken = last_is(image=('linux', 'broken'))
        self.create(group(6, member=node(image='linux')))
        self.update(broken, disable_rollback=False, expect='ROLLBACK_COMPLETE')
        self.update(broken, disable_rollback=True, expect='UPDATE_FAILED')
        self.update(last_is(metadata=({}, {'boot_seconds': 5})), expect=None)
        members = self.stack.nested('group')
        stacks.wait_until(lambda: members.show().status == 'IN_PROGRESS')
        self.heat.actions.cancel_without_rollback(self.stack.path)
        self.stack.wait('UPDATE_FAILED')
        self.stack.delete()
        self.assertPlaced('')


class WhoStartsEarlyTest(base.SandboxTest):

    def early(self, *arguments, **fields):
        """Update the stack, and return how many were not left to Heat."""
        logged = len(self.sandbox.log.read_text())
        self.update(*arguments, **fields)
        return sum(map(int, re.findall(
            rf'{self.stack.nested("group").id}: starting (\d+)',
            self.sandbox.log.read_text()[logged:])))

    def test_template_members_only_if_nothing_around_them_changed(self):
        template = group(3, member=node())
        self.create(group(2, member=node()))
        self.assertEqual(2, self.early(template))
        self.assertEqual(0, self.early(template, converge=True))
        files = base.node_files(flavor='large')
        self.assertEqual(0, self.early(template, files=files))
        self.assertEqual(0, self.early(template, files=files, environment={
            'parameter_defaults': {'image': 'other'}}))

    def test_plain_members_whatever_the_files_but_not_if_failed(self):
        self.create(group(3))
        self.stack.nested('group').mark_unhealthy('1')
        self.assertEqual(2, self.early(group(3), files={}))

    def test_operator_can_turn_it_off(self):
        self.use(self.enterContext(process.Sandbox(options={
            'zoned_group': {'fast_updates': False}})))
        self.create(group(2))
        self.assertEqual(0, self.early(group(3)))
        self.assertPlaced('0:az1 1:az2 2:az3')


class HeatsOwnPaceTest(base.SandboxTest):
    """With Heat's sleeps intact. Only lower bounds on time are asserted."""

    sandbox_options = {'time_scale': 1}

    def test_new_and_changed_members_start_one_a_second(self):
        self.create(group(3))
        self.update(group(5, member=server(user_data=['x', None, 'x'])))
        started = [s.created for s in self.cloud.history(self.stack.id)[3:]]
        self.assertEqual(4, len(started))
        self.assertGreater(max(started) - min(started), 2)

    def test_100_slow_template_members_do_not_hang_one_engine(self):
        # The resource inside is slow in every update, although the members
        # are unchanged, and takes a worker thread just as its member does.
        slow = {'type': 'OS::Neutron::Port', 'properties': {
            'network': 'n', 'replacement_policy': 'REPLACE_ALWAYS',
            'value_specs': {'boot_seconds': 3}}}
        files = {'slow.yaml': json.dumps(base.template({'port': slow}))}
        template = group(100, None, {'type': 'slow.yaml'})
        self.create(template, files=files)
        self.update(template, files=files)

        ports = self.cloud.history(self.stack.id, 'port')[100:]
        self.assertEqual(100, len(ports))
        self.assertLess(max(sum(other.created <= port.created < other.ready
                                for other in ports) for port in ports), 32)
