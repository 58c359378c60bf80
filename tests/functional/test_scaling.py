from concurrent import futures

from tests.functional import base
from tests.functional.base import attribute, group, node, server
from tools import stacks

SLOW = server(metadata={'boot_seconds': 5})


def policy(amount, kind='change_in_capacity', **properties):
    return {'type': 'OS::Heat::ScalingPolicy', 'properties': {
        'auto_scaling_group_id': {'get_resource': 'group'},
        'adjustment_type': kind, 'scaling_adjustment': amount, **properties}}


POLICIES = {
    'up': policy(1), 'down': policy(-1), 'five': policy(5, 'exact_capacity'),
    'percent': policy(-10, 'percent_change_in_capacity',
                      min_adjustment_step=2),
    'many': policy(50), 'calm': policy(1, cooldown=600)}


def scalable(count, *policies, max_size=6, beside=None, **properties):
    return group(count, max_size=max_size, **properties,
                 beside={**{name: POLICIES[name] for name in policies},
                         **(beside or {})},
                 outputs={'size': attribute('current_size'),
                          'ids': attribute('refs_map')})


class ScalingTest(base.SandboxTest):

    def outcomes(self, owner=None):
        return [event for event in (owner or self.stack).events('group')
                if event.startswith(('Scaled', 'Scaling failed'))]

    def scale(self, name, owner=None):
        """Signal a policy, and return how the scaling ended."""
        owner = owner or self.stack
        done, signals = len(self.outcomes(owner)), len(owner.events(name))
        owner.signal(name)
        outcome, = stacks.wait_until(lambda: self.outcomes(owner)[done:], 60)
        if outcome.startswith('Scaled'):
            stacks.wait_until(lambda: len(owner.events(name)) > signals, 60)
        return outcome

    def wait_until_ignored(self, reason):
        stacks.wait_until(lambda: f'Signal ignored: {reason}'
                          in self.stack.events('group'), 60)

    def test_adjustment_types_and_bounds(self):
        self.create(scalable(2, *POLICIES, min_size=2))
        self.assertEqual(2, self.stack.outputs()['size'])
        for name, size in (('up', 3), ('five', 5), ('percent', 3),
                           ('down', 2), ('many', 6)):
            self.assertIn(f'to {size} members', self.scale(name))
            outputs = self.stack.outputs()
            self.assertEqual(size, outputs['size'])
            self.assertEqual(self.ids(), outputs['ids'])
        self.assertPlaced('0:az1 1:az2 2:az3 3:az1 4:az2 5:az3')
        self.assertEqual(['2', '3', '4'], self.destroyed())

    def test_cooldown_holds_back_every_policy(self):
        self.create(scalable(1, 'calm', 'up'))
        self.scale('calm')
        self.stack.signal('up')
        self.wait_until_ignored('the cooldown has not ended')
        self.assertPlaced('0:az1 1:az2')

    def test_size_survives_updates_until_count_changes(self):
        self.create(scalable(2, 'five'))
        self.scale('five')
        unchanged = self.stack.dry_run(scalable(2, 'five'))['unchanged']
        self.assertEqual(5, sum(r['resource_name'].isdigit()
                                for r in unchanged))
        for template, size in ((scalable(2, 'five', zones=['az4']), 5),
                               (scalable(2, 'five', max_size=4), 4),
                               (scalable(3, 'five'), 3)):
            self.update(template)
            self.assertEqual(size, len(self.servers()))

    def test_follows_protection_and_failover(self):
        self.create(scalable(2, 'up', 'down', protected_members=[1, 2],
                             zone_failover=True))
        self.cloud.set_zone('az3', 'full')
        self.scale('up')
        self.scale('down')
        self.assertPlaced('1:az2 2:az1')
        self.assertIn('protected_members', self.scale('down'))

    def test_growing_repairs_failed_members_and_drops_none(self):
        self.create(scalable(3, 'up'))
        for name in '1', '2':
            self.stack.nested('group').mark_unhealthy(name)
        self.assertEqual('Scaled from 1 to 3 members', self.scale('up'))
        self.assertPlaced('0:az1 1:az2 2:az3')

    def test_outputs_catch_up_through_a_template(self):
        self.create(**base.inside_a_template(scalable(1, 'up')))
        self.assertEqual(1, self.stack.outputs()['size'])
        self.scale('up', self.stack.nested('inner'))
        self.assertEqual(self.ids(), self.stack.outputs()['ids'])

    def test_ignores_a_template_change_that_never_reached_the_group(self):
        self.create(scalable(1, 'up', member=node()))
        pending = scalable(1, 'up', member=node(image='new'),
                           beside=base.failing_after([]))
        pending['resources']['group']['depends_on'] = 'fault'
        self.update(pending, files=base.node_files(user_data='new'),
                    expect='UPDATE_FAILED')
        self.scale('up')
        self.assertEqual([('linux', '')] * 2, [
            (s.properties['image'], s.properties['user_data'])
            for s in self.cloud.history(self.stack.id)])

    def test_check_does_not_pass_a_failed_update_off_as_applied(self):
        self.create(scalable(2, 'up', member=node()))
        self.update(scalable(2, 'up', member=node(), zones=None,
                             discover_zones=['typo*']),
                    files=base.node_files(user_data='new'),
                    expect='UPDATE_FAILED')
        self.heat.actions.check(self.stack.path)
        self.stack.wait_for_action('CHECK')
        self.assertEqual('Scaled from 2 to 3 members', self.scale('up'))
        self.assertEqual([''] * 3, [server.properties['user_data']
                                    for server in self.servers().values()])
        self.assertEqual([], self.destroyed())

    def test_check_during_a_signal_costs_no_member_and_blocks_nothing(self):
        template = scalable(1, 'up', indexed_properties=['metadata'],
                            member=server(metadata=[{}, {'boot_seconds': 5}]))
        self.create(template)
        self.stack.signal('up')
        self.wait_for_servers(2)
        self.heat.actions.check(self.stack.path)
        stacks.wait_until(lambda: self.stack.show().action == 'CHECK')
        stacks.wait_until(lambda: self.stack.show().status != 'IN_PROGRESS')
        self.update(template)
        self.assertPlaced('0:az1 1:az2')
        self.assertNotIn('0', self.destroyed())

    def test_failed_scaling_keeps_only_the_members_that_came_up(self):
        self.create(scalable(1, 'five'))
        self.cloud.set_zone('az3', 'full')
        self.assertIn('No valid host', self.scale('five'))
        survivors = self.ids()
        self.assertNotIn('2', survivors)
        self.assertEqual(survivors, self.stack.outputs()['ids'])
        self.update(scalable(1, 'five'))
        self.assertEqual(survivors, self.ids())
        self.assertEqual([], self.destroyed())

    def test_signals_together_add_one_member(self):
        self.create(scalable(0, 'up', member=SLOW))
        with futures.ThreadPoolExecutor() as pool:
            list(pool.map(self.stack.signal, ['up'] * 4))
        stacks.wait_until(self.outcomes)
        self.wait_until_ignored('another scaling is under way')
        self.assertPlaced('0:az1')
        self.assertEqual(1, len(self.cloud.history(self.stack.id)))

    def test_signal_during_an_update_is_ignored(self):
        self.create(scalable(0, 'up', member=SLOW))
        self.update(scalable(1, 'up', member=SLOW), expect=None)
        self.stack.signal('up')
        self.wait_until_ignored('a stack operation is under way')
        self.stack.wait('UPDATE_COMPLETE')
        self.assertPlaced('0:az1')

    def test_update_during_a_signal_keeps_the_new_member(self):
        self.create(scalable(0, 'up', member=SLOW))
        self.stack.signal('up')
        self.wait_for_servers(1)
        self.update(scalable(0, 'up', member=SLOW, zones=['az4', 'az1']))
        self.assertPlaced('0:az1')
        self.assertEqual([], self.destroyed())

    def test_failed_scaling_does_not_block_the_next(self):
        self.create(scalable(1, 'calm'))
        self.cloud.set_zone('az2', 'full')
        self.assertIn('No valid host', self.scale('calm'))
        self.cloud.reset_zones()
        self.assertEqual('Scaled from 1 to 2 members', self.scale('calm'))
        self.assertPlaced('0:az1 1:az2')

    def test_killed_scaling_does_not_block_the_next(self):
        self.create(scalable(0, 'up', member=SLOW))
        self.stack.signal('up')
        self.wait_for_servers(1)
        self.restart_engine()
        self.assertEqual('Scaled from 0 to 1 members', self.scale('up'))
        self.assertPlaced('0:az1')

    def test_policy_needs_max_size(self):
        self.assertRefused('"up" needs this group to have a max_size',
                           self.create,
                           group(1, beside={'up': POLICIES['up']}))
