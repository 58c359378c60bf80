import json

from tests.functional import base
from tests.functional.base import attribute, group, node, server
from tools import stacks


class ResizeTest(base.SandboxTest):

    def test_zone_edits_and_resizes_leave_survivors_alone(self):
        self.create(group(4, start_index=1))
        self.assertPlaced('1:az1 2:az2 3:az3 4:az1')
        self.update(group(6, ['az4', 'az3', 'az2', 'az1'], start_index=1))
        self.assertPlaced('1:az1 2:az2 3:az3 4:az1 5:az4 6:az3')
        self.update(group(6, ['az2', 'az3', 'az4'], start_index=1))
        self.assertEqual([], self.destroyed())
        self.assertEvent('Leaving members 1, 4 in az1')

        self.update(group(3, ['az2', 'az3', 'az4'], start_index=1))
        self.assertPlaced('2:az2 3:az3 5:az4')
        self.update(group(4, start_index=1))
        self.assertPlaced('1:az1 2:az2 3:az3 5:az4')
        self.assertEqual(['1', '4', '6'], self.destroyed())

        self.stack.delete()
        self.assertPlaced('')

    def test_oldest_leaves_first(self):
        self.create(group(2, ['az1']))
        self.update(group(3, ['az1']))
        self.update(group(1, ['az1'], scale_down_order='oldest'))
        self.assertPlaced('2:az1')

    def test_removal_by_id_happens_once(self):
        self.create(group(3))
        removal = group(3, remove=[f' {self.ids()["1"]}', '', 'unknown'],
                        removal_policies_mode='update',
                        outputs={'gone': attribute('removed_rsrc_list')})
        self.update(removal)
        self.update(removal)
        self.assertPlaced('0:az1 2:az3 3:az2')
        self.assertEqual(['1'], self.destroyed())
        self.assertEqual(['1'], self.stack.outputs()['gone'])

    def test_failed_member_leaves_first_and_protected_never(self):
        self.create(group(3))
        self.stack.nested('group').mark_unhealthy('0')
        self.update(group(1, protected_members=[2]))
        self.assertPlaced('2:az3')

    def test_unhealthy_member_returns_to_its_zone_unless_unlisted(self):
        self.create(group(3))
        for name in '0', '2':
            self.stack.nested('group').mark_unhealthy(name)
        self.update(group(3, ['az4', 'az2', 'az1']))
        self.assertPlaced('0:az1 1:az2 2:az4')
        self.assertEqual(['0', '2'], self.destroyed())

    def test_half_built_template_member_stays_in_its_zone(self):
        self.cloud.set_zone('az2', 'full')
        self.create(group(2, member=node()), expect='CREATE_FAILED')
        self.cloud.set_zone('az2', 'up')
        self.update(group(2, ['az3', 'az2', 'az1'], node()))
        self.assertPlaced('0:az1 1:az2')
        self.assertEqual([], self.destroyed() + self.destroyed('volume'))

    def test_changing_index_var_keeps_the_members(self):
        self.create(group(2))
        self.update(group(2, member=server(name='<i>'), index_var='<i>'))
        self.assertPlaced('0:az1 1:az2')
        self.assertEqual([], self.destroyed())

    def test_batch_create(self):
        self.create(group(3, policy={'batch_create': {'max_batch_size': 2}},
                          member=server(metadata={'boot_seconds': .3})))
        servers = self.servers()
        self.assertGreater(servers['2'].created,
                           max(servers['0'].ready, servers['1'].ready))
        self.assertEvent('Batch 2 of 2: add member 2 in az3')

    def test_groups_of_groups_with_their_own_variables(self):
        inner = group(2, ['az1', 'az2'], server(name='%rack%%index%.<i>'),
                      index_var='<i>')['resources']['group']
        del inner['update_policy']
        self.create(group(2, ['a', 'b'], inner, zone_var='%rack%'))
        self.assertPlaced('a0.0:az1 a0.1:az2 b1.0:az1 b1.1:az2')

    def test_other_stack_actions_touch_no_member(self):
        self.create(group(3, remove=[1]))
        for action in 'suspend', 'resume', 'check':
            getattr(self.heat.actions, action)(self.stack.path)
            self.stack.wait_for_action(action.upper())
        self.update(group(4))
        self.assertPlaced('0:az1 2:az3 3:az2 4:az2')
        self.assertEqual([], self.destroyed())

    def test_group_marked_unhealthy_is_replaced_even_after_a_check(self):
        self.create(group(2))
        self.heat.actions.check(self.stack.path)
        self.stack.wait_for_action('CHECK')
        self.stack.mark_unhealthy('group')
        self.update(group(2))
        self.assertEqual(['0', '1'], self.destroyed())

    def test_restore_applies_old_properties_to_the_live_layout(self):
        self.create(group(2))
        snapshot = self.heat.stacks.snapshot(self.stack.path)
        self.stack.wait_for_action('SNAPSHOT')
        self.update(group(3, remove=[0]))
        self.heat.stacks.restore(self.stack.path, snapshot['id'])
        self.stack.wait_for_action('RESTORE')
        self.assertPlaced('1:az2 2:az3')


class ValueTest(base.SandboxTest):

    def test_lists_maps_and_zone_properties_reach_the_servers(self):
        self.create(group(
            3, ['az1', 'big'],
            server(flavor=['x', 'y'], networks=[{'network': 'net'}],
                   key_name={'0': 'k0', '1': None, '2': 'k%zone_index%'},
                   tags=[['a'], ['b', '%zone%']]),
            indexed_properties='tags,',
            zone_settings={'big': {'properties': {
                'availability_zone': 'az2', 'image': 'huge'}}}))
        self.assertPlaced('0:az1 1:az2 2:az1')
        self.assertEqual(
            [('x', 'k0', ['a'], 'linux'), ('y', None, ['b', 'big'], 'huge'),
             ('x', 'k1', ['a'], 'linux')],
            [tuple(map(self.servers()[name].properties.get,
                       ('flavor', 'key_name', 'tags', 'image')))
             for name in '012'])

    def test_properties_from_attributes(self):
        value = {'type': 'OS::Heat::Value', 'properties': {'value': {
            'count': 2, 'zones': ['az3', 'az2'], 'names': ['x', 'y']}}}
        count, zones, names = ({'get_attr': ['source', 'value', key]}
                               for key in ('count', 'zones', 'names'))
        self.create(group(count, zones, server(name=names), min_zones=2,
                          beside={'source': value}))
        self.assertPlaced('x:az3 y:az2')

    def test_unknown_values_pass_through_a_parent_template(self):
        inner = group({'get_param': 'count'}, {'get_param': 'zones'},
                      server(name={'get_param': 'names'}), min_zones=2,
                      min_size=1)
        inner['parameters'] = {
            'count': {'type': 'number'},
            'zones': {'type': 'comma_delimited_list'},
            'names': {'type': 'comma_delimited_list'}}
        values = {'count': 2, 'zones': ['az2', 'az1'], 'names': ['x', 'y']}
        self.create(base.template({
            'source': {'type': 'OS::Heat::Value',
                       'properties': {'value': values}},
            'inner': {'type': 'inner.yaml', 'properties': {
                key: {'get_attr': ['source', 'value', key]}
                for key in values}}}), files={'inner.yaml': json.dumps(inner)})
        self.assertPlaced('x:az2 y:az1')

    def test_input_as_people_type_it(self):
        self.create(group(' 3', 'az1, az2,', start_index='1',
                          rebalance='Even ', zone_failover='False'))
        self.assertPlaced('1:az1 2:az2 3:az1')

    def test_new_member_takes_over_the_address_of_a_leaver(self):
        def ports(**properties):
            addresses = [[{'ip_address': f'10.0.0.{n}'}] for n in (1, 2)]
            return group(
                2, ['a'], {'type': 'OS::Neutron::Port',
                           'properties': {'network': 'n', 'name': '%index%'}},
                indexed_properties=['fixed_ips'], **properties,
                zone_settings={'a': {'properties': {'fixed_ips': addresses}}})

        self.create(ports())
        self.update(ports(remove=[0]))
        self.assertEqual(
            {'2': '10.0.0.1', '1': '10.0.0.2'},
            {port.name: port.properties['fixed_ips'][0]['ip_address']
             for port in self.cloud.existing(self.stack.id, 'port')})


class AttributeTest(base.SandboxTest):

    def test_every_form(self):
        forms = {
            'names': ['member_names'], 'size': ['current_size'],
            'zone_of_10': ['zones_map', 10], 'refs': ['refs'],
            'first_ref': ['refs', 0], 'refs_map': ['refs_map'],
            'by_zone': ['refs_by_zone'], 'each': ['name'],
            'each_by_name': ['attributes', 'name'],
            'each_by_zone': ['attributes_by_zone', 'show', 'name'],
            'ref_of_10': ['resource.10'], 'name_of_10': ['resource.10.name'],
            'gone': ['removed_rsrc_list']}
        self.create(group(
            3, ['az1', 'az2'], start_index=8, remove=[9, 100],
            outputs={key: attribute(*path) for key, path in forms.items()}))
        ids = self.ids()
        self.assertEqual({
            'zones': {'8': 'az1', '10': 'az2', '11': 'az2'},
            'names': ['8', '10', '11'], 'size': 3, 'zone_of_10': 'az2',
            'refs': [ids['8'], ids['10'], ids['11']], 'first_ref': ids['8'],
            'refs_map': ids,
            'by_zone': {'az1': [ids['8']], 'az2': [ids['10'], ids['11']]},
            'each': ['8', '10', '11'],
            'each_by_name': {'8': '8', '10': '10', '11': '11'},
            'each_by_zone': {'az1': ['8'], 'az2': ['10', '11']},
            'ref_of_10': ids['10'], 'name_of_10': '10', 'gone': ['9', '100'],
        }, self.stack.outputs())

    def test_attributes_that_the_nested_stack_was_never_asked_for(self):
        def named_like_a_function(**sections):
            return group(2, ['get_file'], start_index=5, **sections, member={
                'type': 'OS::Heat::Value', 'properties': {'value': '%zone%'}})

        self.create(named_like_a_function())
        blocked = named_like_a_function(
            beside=base.failing_after([]),
            outputs={'values': attribute('attributes_by_zone', 'value')})
        blocked['resources']['group']['depends_on'] = 'fault'
        self.update(blocked, expect='UPDATE_FAILED')
        self.assertEqual({'get_file': ['get_file'] * 2},
                         self.stack.outputs()['values'])

    def test_type_is_its_own_reference(self):
        shown = self.heat.resource_types.get(stacks.ZONED_GROUP, True)
        for section, key in (('properties', 'zone_settings'),
                             ('attributes', 'zones_map')):
            self.assertIn(key, shown[section])
            for described in shown[section].values():
                self.assertGreater(len(described['description']), 20)
