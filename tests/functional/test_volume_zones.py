"""An edit that gives a volume another zone is refused, and no other."""

import json

from tests.functional import base
from tests.functional.base import group, node
from tests.functional.test_moves import zoned_volume_files

REFUSAL = 'gives resource {} another availability_zone'


def volume(**properties):
    return {'type': 'OS::Cinder::Volume',
            'properties': {'size': 1, **properties}}


def member_with(resources, disk=None, **disk_parameters):
    """Return the usual member with more resources, and a disk.yaml."""
    member = json.loads(base.NODE_FILES['node.yaml'])
    member['resources'].update(resources)
    return {'node.yaml': json.dumps(member), 'disk.yaml': json.dumps(
        base.template({'data': disk or volume()}, parameters={
            name: {'type': kind} for name, kind in disk_parameters.items()}))}


def disks(count, member):
    return {'disks': {'type': 'OS::Heat::ResourceGroup', 'properties': {
        'count': count, 'resource_def': member}}}


def looked_up(zones, key):
    return member_with(
        {'disk': {'type': 'disk.yaml', 'properties': {
            'zones': zones, 'key': key}}},
        volume(availability_zone={
            'get_param': ['zones', {'get_param': 'key'}]}),
        zones='json', key='string')


def fed_by_an_attribute(value, disk, kind):
    return member_with({
        'source': {'type': 'OS::Heat::Value', 'properties': {'value': value}},
        'disk': {'type': 'disk.yaml', 'properties': {
            'given': {'get_attr': ['source', 'value']}}}}, disk, given=kind)


def zone_from_an_attribute(zone, **definition):
    """Return a member whose disk learns its zone only during the update."""
    return fed_by_an_attribute(zone, {
        **volume(name='data', availability_zone={'get_param': 'given'}),
        **definition}, 'string')


def booted_in(zone):
    """Return a server with a boot volume, which also reads its own zone."""
    return base.server(
        name='boot', availability_zone=zone, user_data=zone,
        block_device_mapping_v2=[{'volume_id': 'disk', 'boot_index': 1,
                                  'delete_on_termination': True}])


class VolumeZoneTest(base.SandboxTest):

    nodes = group(2, ['az1'], node())

    def test_is_refused_unless_volumes_may_go(self):
        self.create(self.nodes)
        self.assertRefused(REFUSAL.format('0/volume'), self.update, self.nodes,
                           files=zoned_volume_files())
        self.update(group(2, ['az1'], node(), discard_volumes_on_move=True),
                    files=zoned_volume_files())
        self.assertEqual(['0', '1'], self.destroyed('volume'))

    def test_rollback_spares_the_new_volumes(self):
        self.create(self.nodes)
        self.assertIn(REFUSAL.format('0/volume'), self.update(
            group(2, ['az1'], node(), discard_volumes_on_move=True,
                  beside=base.failing_after('group')),
            files=zoned_volume_files(), disable_rollback=False,
            expect='ROLLBACK_FAILED'))
        self.assertEqual(['0', '1'], self.destroyed('volume'))

    def test_first_zone_that_changes_another_property_too(self):
        self.create(self.nodes, files=member_with({'boot': booted_in('')}))
        self.assertRefused(REFUSAL.format('0/boot'), self.update, self.nodes,
                           files=member_with({'boot': booted_in('az2')}))

    def test_of_one_member_among_others(self):
        name = {'get_param': 'name'}
        self.create(self.nodes, files=looked_up({0: 'az1', 1: 'az1'}, name))
        self.assertIn(REFUSAL.format('1/disk/data'), self.update(
            self.nodes, files=looked_up({0: 'az1', 1: 'az2'}, name),
            expect='UPDATE_FAILED'))
        self.assertEqual([], self.destroyed('volume'))

    def test_of_one_disk_in_a_group_of_them(self):
        def files(last):
            found = looked_up({0: 'az1', 1: last}, '%index%')
            disk = json.loads(found['node.yaml'])['resources']['disk']
            return {**found,
                    'node.yaml': member_with(disks(2, disk))['node.yaml']}

        self.create(self.nodes, files=files('az1'))
        self.assertRefused(REFUSAL.format('0/disks/1/data'), self.update,
                           self.nodes, files=files('az2'))

    def test_volume_that_could_not_be_made_may_change_its_zone(self):
        def files(zone, image):
            return member_with({'boot': base.server(
                name='boot', availability_zone=zone, image=image,
                block_device_mapping_v2=[{
                    'volume_id': 'disk', 'boot_index': 1,
                    'delete_on_termination': True}])})

        self.create(self.nodes)
        self.update(self.nodes, files=files('az2', 'broken'),
                    expect='UPDATE_FAILED')
        self.update(self.nodes, files=files('az3', 'linux'))
        self.assertEqual([], self.destroyed())

    def test_group_of_no_disks_may_change_its_zone(self):
        self.create(self.nodes, files=member_with(disks(0, volume())))
        self.update(self.nodes, files=member_with(
            disks(0, volume(availability_zone='az2'))))
        self.assertEqual([], self.destroyed('volume'))

    def test_default_that_an_attribute_overrides_may_change(self):
        def files(default):
            given = {'get_param': 'given'}
            return fed_by_an_attribute('az2', volume(availability_zone={
                'if': [{'equals': [given, '']}, default, given]}), 'string')

        self.create(self.nodes, files=files('nova'))
        self.update(self.nodes, files=files('az1'))
        self.assertEqual([], self.destroyed('volume'))

    def test_template_that_needs_an_attribute_still_rolls(self):
        files = fed_by_an_attribute({'names': ['a']}, volume(name={'yaql': {
            'expression': '$.data.names.first()',
            'data': {'get_param': 'given'}}}), 'json')
        self.create(self.nodes, files=files)
        self.update(group(2, ['az1'], node(user_data='new')), files=files)
        self.assertEqual(['0', '1'], self.destroyed())


class ZoneFromAnAttributeTest(base.SandboxTest):

    nodes = group(2, ['az1'], node())

    def test_update_stops_at_the_volume_and_can_go_back(self):
        self.create(self.nodes, files=zone_from_an_attribute('az1'))
        self.assertIn(REFUSAL.format('data'), self.update(
            self.nodes, files=zone_from_an_attribute('az2'),
            expect='UPDATE_FAILED'))
        self.update(self.nodes, files=zone_from_an_attribute('az1'))
        self.assertEqual([], self.destroyed() + self.destroyed('volume'))

    def test_asking_again_stops_again_until_volumes_may_go(self):
        edited = zone_from_an_attribute('az2')
        self.create(self.nodes, files=zone_from_an_attribute(''))
        for _ in range(2):
            self.update(self.nodes, files=edited, expect='UPDATE_FAILED')
        self.assertEqual([], self.destroyed('volume'))
        self.update(group(2, ['az1'], node(), discard_volumes_on_move=True),
                    files=edited)
        self.assertEqual(['data', 'data'], self.destroyed('volume'))

    def test_goes_on_once_the_volume_is_given_the_zone_that_it_has(self):
        self.create(self.nodes, files=zone_from_an_attribute('az1'))
        self.update(self.nodes, files=zone_from_an_attribute('az2'),
                    expect='UPDATE_FAILED')
        self.update(self.nodes, files=fed_by_an_attribute(
            'az2', volume(name='data', availability_zone='az1'), 'string'))
        self.assertEqual([], self.destroyed() + self.destroyed('volume'))

    def test_rolls_back(self):
        self.create(self.nodes, files=zone_from_an_attribute('az1'))
        self.update(self.nodes, files=zone_from_an_attribute('az2'),
                    disable_rollback=False, expect='ROLLBACK_COMPLETE')
        self.assertEqual([], self.destroyed() + self.destroyed('volume'))

    def test_volume_that_is_retained_may_be_replaced(self):
        for zone, action in ('az1', self.create), ('az2', self.update):
            action(self.nodes, files=zone_from_an_attribute(
                zone, deletion_policy='Retain'))
        self.assertEqual(['az1', 'az1', 'az2', 'az2'], sorted(
            disk.zone for disk in self.cloud.existing(self.stack.id, 'volume')
            if disk.name == 'data'))

    def test_boot_volume_is_spared_too(self):
        def files(zone):
            return fed_by_an_attribute(
                zone, booted_in({'get_param': 'given'}), 'string')

        self.create(self.nodes, files=files('az1'))
        self.assertIn(REFUSAL.format('data'), self.update(
            self.nodes, files=files('az2'), expect='UPDATE_FAILED'))
        self.assertEqual([], self.destroyed())

    def test_stock_group_is_left_to_heat(self):
        nodes = base.stock_group(1, node())
        self.create(nodes, files=zone_from_an_attribute('az1'))
        self.update(nodes, files=zone_from_an_attribute('az2'))
        self.assertEqual(['data'], self.destroyed('volume'))
