"""What may move a member to another zone, and what holds it back."""

import json

from tests.functional import base, shared
from tests.functional.base import group, node, server

LOSES_VOLUME = 'would delete the volume of resource'


def zoned_volume_files(deletion_policy='Delete'):
    """Return a member template whose volume is in the member's zone."""
    member = json.loads(base.NODE_FILES['node.yaml'])
    volume = member['resources']['volume']
    volume['deletion_policy'] = deletion_policy
    volume['properties']['availability_zone'] = {
        'get_param': 'availability_zone'}
    return {'node.yaml': json.dumps(member)}


def evacuating(zone, member=None, **properties):
    return group(1, [zone], member or node(), rebalance='evacuate',
                 **properties)


class VolumeTest(base.SandboxTest):

    def test_every_cause_of_a_move_is_refused(self):
        files = zoned_volume_files()
        self.create(group(2, ['az1'], node()), files=files)
        for moving in (
                group(2, ['az2'], node(), rebalance='evacuate'),
                group(2, member=node(), rebalance='even'),
                group(2, member=node(), zone_settings={'az2': {'count': 1}}),
                group(2, None, node(availability_zone='az2')),
                group(2, None, node(availability_zone={0: 'az1', 1: 'az2'})),
                group(2, ['az1'], node(), zone_settings={
                    'az1': {'properties': {'availability_zone': 'az2'}}})):
            self.assertRefused(LOSES_VOLUME, self.update, moving, files=files)
        self.update(group(2, member=node(), rebalance='even',
                          discard_volumes_on_move=True), files=files)
        self.assertPlaced('0:az1 1:az2')
        self.assertEqual(['1'], self.destroyed('volume'))

    def test_deletion_policy_counts_only_from_an_earlier_update(self):
        retaining = zoned_volume_files('Retain')
        self.create(evacuating('az1'), files=zoned_volume_files())
        self.assertRefused(LOSES_VOLUME, self.update, evacuating('az2'),
                           files=retaining)
        self.update(evacuating('az1'), files=retaining)
        self.update(evacuating('az2'), files=retaining)
        self.assertPlaced('0:az2')
        self.assertEqual([], self.destroyed('volume'))

    def test_move_to_a_discovered_zone_is_refused_before_any_change(self):
        files = zoned_volume_files()
        self.create(evacuating('az1'), files=files)
        self.assertIn(LOSES_VOLUME, self.update(
            group(1, None, node(), discover_zones='az2', rebalance='evacuate'),
            files=files, expect='UPDATE_FAILED'))
        self.assertEqual([], self.destroyed() + self.destroyed('volume'))

    def test_member_that_is_itself_a_volume(self):
        volume = {'type': 'OS::Cinder::Volume', 'properties': {'size': 1}}
        self.create(evacuating('az1', volume))
        self.assertRefused(LOSES_VOLUME, self.update,
                           evacuating('az2', volume))

    def test_rollback_discards_no_volume_unless_the_old_template_may(self):
        files = zoned_volume_files()
        self.create(evacuating('az1'), files=files)
        self.assertIn(LOSES_VOLUME, self.update(
            evacuating('az2', discard_volumes_on_move=True,
                       beside=base.failing_after('group')),
            files=files, disable_rollback=False, expect='ROLLBACK_FAILED'))
        self.assertPlaced('0:az2')
        self.assertEqual(['0'], self.destroyed('volume'))

    def test_volume_that_the_move_leaves_alone_is_no_obstacle(self):
        self.create(evacuating('az1'))
        self.update(evacuating('az2'))
        self.assertPlaced('0:az2')
        self.assertEqual([], self.destroyed('volume'))

    def test_boot_volume_counts_if_it_is_deleted_with_its_server(self):
        def booting(zone, deleted):
            member = server(block_device_mapping_v2=[{
                'image': 'linux', 'volume_size': 1, 'boot_index': 0,
                'delete_on_termination': deleted}])
            del member['properties']['image']
            return evacuating(zone, member)

        self.create(booting('az1', True))
        self.assertRefused(LOSES_VOLUME, self.update, booting('az2', True))
        self.create(booting('az1', False))
        self.update(booting('az2', False))
        self.assertPlaced('0:az2')

    def test_member_marked_unhealthy_is_exempt_only_if_marked_whole(self):
        files = zoned_volume_files()
        self.create(evacuating('az1'), files=files)
        self.stack.nested('group', '0').mark_unhealthy('server')
        self.assertRefused(LOSES_VOLUME, self.update, evacuating('az2'),
                           files=files)
        self.stack.nested('group').mark_unhealthy('0')
        self.update(evacuating('az2'), files=files)
        self.assertPlaced('0:az2')

    def test_unlisting_a_zone_with_a_count_deletes_nobody(self):
        cluster = shared.example('stateful_cluster')
        given = cluster['template']['resources']['db']['properties']
        for settings in given['zone_settings'].values():
            settings['count'] = 1
        self.create(**cluster)
        given['availability_zones'] = ['az1', 'az2']
        self.update(**cluster)
        given['rebalance'] = 'evacuate'
        self.assertRefused('No zone can take member 3', self.update, **cluster)
        given['zone_settings']['az1']['count'] = 2
        self.assertRefused(LOSES_VOLUME, self.update, **cluster)
        self.assertEqual([], self.destroyed() + self.destroyed('volume'))

        given['rebalance'] = 'none'
        given['zone_settings']['az1']['count'] = 1
        given['zone_settings']['az3']['count'] = 0
        self.update(**cluster)
        self.assertEqual(['db-az3-1'], self.destroyed())


class StayingPutTest(base.SandboxTest):

    def test_signal_moves_nobody_into_a_zone_that_has_appeared(self):
        self.cloud.set_zone('az2', None)
        self.create(group(2, None, discover_zones='az[12]', max_size=4,
                          zone_settings={'az2': {'count': 2}},
                          beside=shared.scaling_policy(1)))
        self.cloud.set_zone('az2', 'up')
        self.assertEqual('Scaled from 2 to 3 members',
                         shared.scale(self.stack))
        self.assertPlaced('0:az1 1:az1 2:az2')
        self.assertEqual([], self.destroyed())

    def test_protected_member_is_repaired_in_its_unlisted_zone(self):
        self.create(group(2, ['az1']))
        for name in '0', '1':
            self.stack.nested('group').mark_unhealthy(name)
        self.update(group(2, ['az2'], protected_members=[0]))
        self.assertPlaced('0:az1 1:az2')

    def test_protected_member_keeps_its_pool_in_its_real_zone(self):
        def pool(zone):
            return group(1, ['pool'], protected_members=[0], zone_settings={
                'pool': {'properties': {'availability_zone': zone}}})

        self.create(pool('az1'))
        self.assertRefused('protected_members holds member 0', self.update,
                           pool('az2'))

    def test_marked_group_with_a_protected_member_is_not_replaced(self):
        template = group(2, protected_members=[0])
        self.create(template)
        before = self.ids()
        self.stack.mark_unhealthy('group')
        for _ in range(2):
            self.assertIn('protected_members holds member 0', self.update(
                template, expect='UPDATE_FAILED'))
        self.heat.resources.mark_unhealthy(self.stack.path, 'group', False,
                                           'reset')
        self.update(template)
        self.assertEqual(before, self.ids())
