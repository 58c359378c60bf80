"""auto_repair rebuilds dead servers, and nothing that is only in doubt."""

from tests.functional import base, health, shared
from tests.functional.base import group, rolling, server
from tests.functional.health import repairing
from tools import stacks
from tools.sandbox import simulator

NOTHING_TO_DO = 'Signal ignored: no member needs a repair'


class RepairTest(health.HealthTest):

    def test_is_off_by_default(self):
        self.create(group(2, beside=health.WEBHOOK))
        self.lose('0')
        self.update(group(2, beside=health.WEBHOOK))
        self.assertIn('auto_repair is off', self.signal('repair'))
        self.assertPlaced('1:az2')

    def test_update_repairs_in_batches(self):
        template = repairing(6, policy=rolling(max_batch_size=2))
        self.create(template)
        before = self.ids()
        self.lose('0')
        self.set_status('1', 'ERROR')
        self.set_status('2', 'DELETED')
        self.set_status('3', 'SHUTOFF')
        self.update(template)
        self.assertReplaced(['0', '1', '2'], before)
        self.assertPlaced('0:az1 1:az2 2:az3 3:az1 4:az2 5:az3')
        self.assertEvent('Batch 1 of 2: repair members 0-1')
        self.assertEvent('Batch 2 of 2: repair member 2')

    def test_webhook_keeps_name_zone_port_and_volume(self):
        cluster = shared.example('stateful_cluster')
        resources = cluster['template']['resources']
        member = {'type': resources['db']['properties']['resource_def'][
            'type'], 'properties': {'name': '%index%'}}
        self.create(repairing(2, member=member), files=cluster['files'])
        before = self.ids()
        kept = {kind: self.cloud.history(self.stack.id, kind)
                for kind in ('port', 'volume')}
        self.set_status('1', 'ERROR')
        self.assertEqual('Repaired member 1', self.signal('repair'))
        self.assertReplaced(['1'], before)
        self.assertPlaced('0:az1 1:az2')
        self.assertEqual(kept, {kind: self.cloud.history(self.stack.id, kind)
                                for kind in kept})
        old, new = (s for s in self.cloud.history(self.stack.id)
                    if s.name == '1')
        self.assertEqual(old.properties, new.properties)
        # Until it is gone, the old server holds the port and the volume.
        self.assertLess(old.deleted, new.created)
        self.assertEqual(set(self.ids().values()), {
            attachment.properties['instance_uuid'] for attachment
            in self.cloud.existing(self.stack.id, 'attachment')})

    def test_on_a_cloud_that_defers_deletes(self):
        self.create(repairing(2))
        before = self.ids()
        self.cloud.set_soft_deletes(True)
        self.set_status('0', 'ERROR')
        self.assertEqual('Repaired member 0', self.signal('repair'))
        self.assertReplaced(['0'], before)

    def test_server_that_would_take_its_boot_volume_along_is_kept(self):
        member = server(block_device_mapping_v2=[{
            'image': 'linux', 'volume_size': 1, 'boot_index': 0,
            'delete_on_termination': True}])
        del member['properties']['image']
        self.create(repairing(2, member=member))
        self.set_status('0', 'ERROR')
        self.assertIn('not repairing member 0', self.signal('repair'))
        self.check()
        self.update(repairing(2, member=member))
        self.assertEqual([], self.destroyed())
        self.stack.nested('group').mark_unhealthy('0')
        self.update(repairing(2, member=member))
        self.assertEqual(['0'], self.destroyed())

    def test_locked_server_that_recovers_is_kept(self):
        self.create(repairing(2))
        before = self.ids()
        self.cloud.set_locked(before['0'], True)
        self.set_status('0', 'ERROR')
        self.assertIn('is locked', self.signal('repair'))
        self.set_status('0', 'ACTIVE')
        self.cloud.set_locked(before['0'], False)
        self.update(repairing(2))
        self.assertReplaced([], before)

    def test_none_while_more_than_half_look_dead(self):
        self.create(repairing(4))
        before = self.ids()
        for name in '012':
            self.set_status(name, 'ERROR')
        self.update(repairing(4))
        self.assertEvent('more than half the group')
        self.assertIn('more than half the group', self.signal('repair'))
        self.assertReplaced([], before)
        self.set_status('2', 'ACTIVE')
        self.assertEqual('Repaired members 0-1', self.signal('repair'))
        self.assertReplaced(['0', '1'], before)

    def test_signals_give_up_on_a_server_that_keeps_dying(self):
        self.create(repairing(1))
        for _ in range(3):
            self.lose('0')
            self.assertEqual('Repaired member 0', self.signal('repair'))
        self.lose('0')
        self.assertIn('repairs keep failing', self.signal('repair'))
        self.assertPlaced('')
        self.update(repairing(1))
        self.assertPlaced('0:az1')

    def test_failed_repair_keeps_the_member_and_its_volume(self):
        self.create(repairing(2, member=base.node()))
        self.lose('1')
        self.cloud.set_zone('az2', simulator.FULL)
        self.assertIn('No valid host', self.signal('repair'))
        self.cloud.reset_zones()
        self.assertEqual('Repaired member 1', self.signal('repair'))
        self.assertPlaced('0:az1 1:az2')
        self.assertEqual([], self.destroyed('volume'))

    def test_repeating_alarm_leaves_one_event(self):
        self.create(repairing(1))
        self.assertEqual(NOTHING_TO_DO, self.signal('repair'))
        calls = len(self.cloud.server_calls())

        def has_been_heard_four_times():
            self.stack.signal('repair')
            return len(self.cloud.server_calls()) >= calls + 4

        stacks.wait_until(has_been_heard_four_times, 60)
        self.assertEqual(1, self.outcomes().count(NOTHING_TO_DO))
        # Or the last signals would add to the next test's calls.
        self.stack.delete()


class DoubtTest(health.HealthTest):

    def test_nova_that_answers_badly_makes_nobody_dead(self):
        self.create(repairing(4))
        before = self.ids()
        for fault in (simulator.TIMES_OUT, simulator.FAILS,
                      simulator.LISTS_NOTHING, simulator.SHORT_PAGES):
            self.cloud.set_nova_fault(fault)
            self.update(repairing(4))
            self.assertEqual({'ok'}, set(self.details('health').values()),
                             fault)
        self.assertReplaced([], before)

    def test_server_that_is_busy_stopped_or_out_of_reach_is_not_dead(self):
        cases = (('UNKNOWN', None, 'ok'), ('MIGRATING', 'migrating', 'ok'),
                 ('REBUILD', 'rebuilding', 'ok'), ('RESCUE', None, 'ok'),
                 ('VERIFY_RESIZE', None, 'ok'),
                 ('ERROR', 'rebooting_hard', 'ok'),
                 ('SUSPENDED', None, 'stopped'),
                 ('SHELVED_OFFLOADED', None, 'stopped'),
                 ('SOFT_DELETED', None, 'stopped'))
        self.create(repairing(len(cases)))
        for name, (status, task_state, _) in enumerate(cases):
            self.set_status(str(name), status, task_state)
        self.assertEqual(NOTHING_TO_DO, self.signal('repair'))
        self.assertEqual([word for *_, word in cases],
                         list(self.details('health').values()))
        self.assertEqual([], self.destroyed())
