"""The recipes of docs/gates.md, and that each gate holds a batch at a time."""

from tests.functional import base, pages, shared
from tools import stacks


class GateTest(pages.PageTest):
    page = 'gates.md'

    def with_image(self, image):
        return sorted(server.name
                      for server in self.cloud.existing(self.stack.id)
                      if server.properties['image'] == image)

    def awaited_deployment(self):
        """Wait until Heat waits for a guest, which must be the only one."""
        def awaited():
            ours = {server.id for server in self.cloud.existing(self.stack.id)}
            return [found for found in self.heat.software_deployments.list()
                    if found.status == 'IN_PROGRESS'
                    and found.server_id in ours]

        deployment, = stacks.wait_until(awaited, base.TIMEOUT)
        return deployment

    def inputs(self, deployment):
        config = self.heat.software_configs.get(deployment.config_id)
        return {given['name']: given['value'] for given in config.inputs}

    def answer(self, deployment):
        inputs = self.inputs(deployment)
        self.heat.resources.signal(
            inputs['deploy_stack_id'], inputs['deploy_resource_name'],
            {'deploy_status_code': 0})

        def is_answered():
            return not any(
                found.status == 'IN_PROGRESS' for found
                in self.heat.software_deployments.list(
                    server_id=deployment.server_id))

        stacks.wait_until(is_answered, base.TIMEOUT)

    def test_canary_and_approval(self):
        self.follow('Try a canary', 'site')
        self.assertEqual(['web4'], self.with_image('debian-13'))
        self.follow('Go back', 'site')
        self.assertEqual([], self.with_image('debian-13'))
        self.assertEqual(['web4', 'web4'], self.destroyed())
        self.assertEqual([2, 4], [
            len(self.with_image('debian-13'))
            for _ in self.steps('Go on to some, then all', 'site')])

        self.shell(self.block('Approve each batch'))
        members = self.stack.nested('web')

        def paused():
            return {name for name in '12345' if any(
                'paused until' in event for event in members.events(name))}

        approved = set()
        for batch in {'1', '4'}, {'2'}, {'3'}:
            stacks.wait_until(lambda due=batch: paused() >= due, base.TIMEOUT)
            self.assertEqual(approved | batch, paused())
            # The temporary member comes and goes without approval.
            self.assertEqual({f'web{name}' for name in approved},
                             set(self.with_image('debian-14')) - {'web5'})
            if approved:
                self.heat.resources.signal(members.path, *batch,
                                           {'unset_hook': 'pre-update'})
            else:
                printed = self.shell(self.block('Let one batch through'))
                self.assertEqual(2, printed.count('paused until'), printed)
            approved |= batch
        self.stack.wait('UPDATE_COMPLETE')
        self.assertEqual(['web1', 'web2', 'web3', 'web4'],
                         self.with_image('debian-14'))

    def test_health_check(self):
        self.follow('Wait until a node is healthy', 'app')
        nodes = ['app1', 'app2', 'app3']
        self.assertEqual(nodes, self.with_image('debian-13'))

        example = shared.example('wait_until_healthy')
        self.update(**example, parameters={'image': 'silent'}, expect=None)
        for number, node in reversed(list(enumerate(nodes))):
            check = self.awaited_deployment()
            self.assertEqual(node, self.cloud.get(check.server_id).name)
            self.assertEqual(nodes[number:], self.with_image('silent'))
            self.answer(check)
        self.stack.wait('UPDATE_COMPLETE')

        self.assertIn('Deployment to server failed', self.update(
            **example, parameters={'image': 'sick'}, expect='UPDATE_FAILED'))
        self.assertEqual(['app3'], self.with_image('sick'))

    def test_drain_recipe(self):
        self.follow('Drain a node before it goes', 'workers')
        self.assertPlaced('worker1:az1 worker2:az2')
        self.assertEqual(['worker1', 'worker2', 'worker3'], self.destroyed())

    def test_each_server_stays_until_it_is_drained(self):
        example = shared.example('drain_first')
        self.create(**example, parameters={'image': 'silent'})
        old = self.ids()
        for image, going, replaced in (
            ('silent', ['worker3'], []),
            ('debian-12', ['worker2', 'worker1'], ['worker2', 'worker1']),
        ):
            self.update(**example, parameters={'count': 2, 'image': image},
                        expect=None)
            for number, name in enumerate(going, 1):
                drain = self.awaited_deployment()
                self.assertEqual(('DELETE', old[name]),
                                 (drain.action, drain.server_id))
                self.assertEqual(sorted(old), self.with_image('silent'))
                self.assertEqual(sorted(replaced[:number]),
                                 self.with_image('debian-12'))
                self.answer(drain)
                del old[name]
            self.stack.wait('UPDATE_COMPLETE')
        self.assertPlaced('worker1:az1 worker2:az2')

    def test_companion(self):
        for _ in self.steps('Follow a group with a companion', 'cluster'):
            db = self.stack.nested('db')
            nodes = db.resources()
            addresses = {
                name: self.heat.resources.get(
                    db.path, name, with_attr=['first_address'],
                ).attributes['first_address'] for name in nodes}
            for node in nodes.values():
                told, = self.heat.software_deployments.list(
                    server_id=node.physical_resource_id)
                self.assertEqual(addresses, self.inputs(told)['peers'])
        self.assertPlaced('db1:az4 db3:az4 db4:az4 '
                          'proxy1:az4 proxy3:az4 proxy4:az4')

        history = self.cloud.history(self.stack.id)
        old = {server.name: server for server in history if server.deleted}
        new = self.servers()
        order = 'db3', 'db1', 'proxy3', 'proxy1'
        for first, second in zip(order, order[1:]):
            self.assertLess(old[first].deleted, new[second].created)
