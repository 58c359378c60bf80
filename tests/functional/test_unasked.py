"""Sequences in which a member could be changed although nobody asked."""

import json

from tests.functional import base, shared
from tests.functional.base import group, node, rolling, server
from tools import stacks


def with_server_and_volume(zone, **parameters):
    name = {'get_param': 'name'}
    return {'node.yaml': json.dumps(base.template(
        {'server': server(name=name, availability_zone=zone),
         'volume': {'type': 'OS::Cinder::Volume', 'properties': {
             'name': name, 'size': 1, 'availability_zone': zone}}},
        parameters={'name': {'type': 'string'}, **parameters}))}


class ConversionTest(base.SandboxTest):

    def test_template_that_picked_its_own_zone_may_be_handed_it(self):
        zones = {'0': 'az1', '1': 'az2'}
        old = with_server_and_volume(
            {'get_param': ['zones', {'get_param': 'name'}]},
            zones={'type': 'json', 'default': zones})
        for converted, default in (
            (group(2, ['az1', 'az2'], node()), {'default': ''}),
            (group(2, ['az1', 'az3'], node()), {'default': ''}),
            (group(2, None, node(availability_zone=zones)), {'default': ''}),
            (group(2, ['az1', 'az2'], node()), {}),
        ):
            self.create(base.stock_group(2, node()), files=old)
            self.update(converted, files=with_server_and_volume(
                {'get_param': 'availability_zone'},
                availability_zone={'type': 'string', **default}))
            self.assertEqual([], self.destroyed() + self.destroyed('volume'))
            self.assertEqual(zones, self.stack.outputs()['zones'])

    def test_unlisting_the_zone_of_a_zoneless_server_deletes_nobody(self):
        self.create(base.stock_group(2))
        self.update(group(None, ['az1', 'az2'], zone_settings={
            'az1': {'count': 2}, 'az2': {'count': 0}}))
        self.assertEqual({'az1'}, {*self.stack.outputs()['zones'].values()})
        self.update(group(None, ['az2'], zone_settings={'az2': {'count': 0}}))
        self.assertEqual([], self.destroyed())


class CancelledEditTest(base.SandboxTest):
    """The cancel comes before the member's server has had its turn."""

    def files(self, version):
        member = json.loads(base.node_files(user_data=version)['node.yaml'])
        member['resources']['server']['depends_on'] = 'slow'
        member['resources']['slow'] = {
            'type': 'OS::Heat::TestResource',
            'properties': {'value': version,
                           'action_wait_secs': {'update': 2}}}
        return {'node.yaml': json.dumps(member)}

    def template(self, **policy):
        return group(1, member=node(), max_size=3, policy=rolling(**policy),
                     beside=shared.scaling_policy(1))

    def setUp(self):
        super().setUp()
        self.create(self.template(), files=self.files('old'))
        self.update(self.template(), files=self.files('new'), expect=None)
        inside = self.stack.nested('group', '0')
        stacks.wait_until(lambda: inside.resources()['slow'].resource_status
                          == 'UPDATE_IN_PROGRESS')
        self.heat.actions.cancel_without_rollback(self.stack.path)
        self.stack.wait('UPDATE_FAILED')
        stacks.wait_until(lambda: self.stack.resources()[
            'group'].resource_status == 'UPDATE_FAILED')

    def test_signal_does_not_go_on_with_it(self):
        self.assertIn('from 1 to 2', shared.scale(self.stack))
        self.assertEqual([], self.destroyed())

    def test_held_member_stays_and_is_covered_once_released(self):
        self.update(self.template(held_members=[0]), files=self.files('new'))
        self.assertEqual([], self.destroyed())
        self.update(self.template(min_in_service=1), files=self.files('new'))
        self.assertEqual('new', self.servers()['0'].properties['user_data'])
        self.assertEvent('Batch 2 of 3: update member 0 in az1 (its last '
                         'update was cut short)')


class OtherTest(base.SandboxTest):

    def test_count_still_holds_after_a_repair_signal_has_failed(self):
        def sized(count):
            return group(count, member=node(), beside=shared.scaling_policy(0))

        self.create(sized(2))
        self.cloud.set_zone('az3', 'full')
        self.update(sized(3), expect='UPDATE_FAILED')
        self.assertIn('Scaling failed', shared.scale(self.stack))
        self.cloud.reset_zones()
        self.update(sized(3))
        self.assertPlaced('0:az1 1:az2 2:az3')

    def test_edit_in_place_rebuilds_no_server_that_is_to_be_spared(self):
        guarded = {'resource_registry': {'resources': {'group': {
            '0': {'restricted_actions': 'replace'}}}}}
        self.create(group(3), environment=guarded)
        before = self.ids()
        self.cloud.set_status(before['0'], 'ERROR')
        edited = server(metadata={'new': 'value'})
        self.assertIn('The server of member 0 is dead', self.update(
            group(3, member=edited), environment=guarded,
            expect='UPDATE_FAILED'))
        self.update(group(3, member=edited, policy=rolling(held_members=[0])),
                    environment=guarded)
        self.assertEqual(before, self.ids())

    def test_file_named_by_a_parameter_is_part_of_the_revision(self):
        def files(script):
            return {'boot.sh': script, **base.node_files(
                user_data={'get_file': {'get_param': 'user_data'}})}

        template = group(1, member=node(user_data='boot.sh'))
        self.create(template, files=files('old'))
        self.update(template, files=files('new'))
        self.assertEqual('new', self.servers()['0'].properties['user_data'])

    def test_bad_shared_value_is_not_shown(self):
        member = base.template({}, parameters={'password': {
            'type': 'string', 'hidden': True,
            'constraints': [{'allowed_pattern': '[a-z]+'}]}})
        self.create(group(1, None, {'type': 'node.yaml',
                                    'properties': {'password': 'Secret9'}}),
                    files={'node.yaml': json.dumps(member)}, expect=None)
        reason = self.stack.wait('CREATE_FAILED')
        self.assertIn('resource_def.properties.password', reason)
        self.assertNotIn('Secret9', reason)
