import json

from tests.functional import base
from tests.functional.base import group, node, server
from tools.sandbox import process

SECRET = 'missing-s3cret'


class ValidationTest(base.SandboxTest):

    def test_each_error_names_its_cause_and_no_value(self):
        inner = group(1, member=server(name='%zone%'))['resources']['group']
        del inner['update_policy']
        for words, template in (
            ('limit of 1000 (max_resources_per_stack)', group(10 ** 12)),
            ('max_size is 1001', group(1, max_size=1001)),
            ('the limit is 1000', group(1, ['az1'] * 1001)),
            ('zones reach no member',
             group(1, member={'type': 'OS::Heat::RandomString'})),
            ('each say where members go',
             group(1, member=server(availability_zone='az1'))),
            ('the value for member 1 in resource_def.properties.flavor',
             group(2, member=server(flavor=['small', SECRET]))),
            ('the value for member 2 in resource_def.properties.flavor',
             group(3, member=server(flavor=['a', 'b', [SECRET]]))),
            ('needs a valid string for flavor',
             group(2, member=server(flavor=['a', None]))),
            ('the value for member 1 in resource_def.properties.name',
             group(2, member=node(name=['a', {'b': SECRET}]))),
            ('no entry for member 1',
             group(2, member=server(admin_pass={'0': SECRET}))),
            ('key that is not a member name',
             group(1, member=server(admin_pass={SECRET: 'x'}))),
            ('Did you mean "flavor"?', group(1, zone_settings={
                'az3': {'properties': {'flavour': SECRET}}})),
            ('Unknown Property flavour', group(1, member=server(flavour='x'))),
            ('another zone_var', group(1, member=inner)),
            ('(Not::A::Type) could not be found',
             group(1, member={'type': 'Not::A::Type'})),
            ('not an allowed value', group(1, rebalance='sometimes')),
        ):
            message = self.assertRefused(words, self.create, template)
            self.assertNotIn(SECRET, message)

    def test_template_validate_reports_errors_and_allows_unset_values(self):
        self.assertRefused('empty per-member list', self.heat.stacks.validate,
                           template=group(1, member=server(flavor=[])))
        template = group({'get_param': 'n'}, {'get_param': 'zones'}, node())
        template['parameters'] = {'n': {'type': 'number'},
                                  'zones': {'type': 'comma_delimited_list'}}
        shown = self.heat.stacks.validate(
            template=template, files=base.NODE_FILES, show_nested=True)
        self.assertEqual({'n', 'zones'}, set(shown['Parameters']))

    def test_count_of_zero_and_placeholder_members_skip_the_checks(self):
        self.create(group(0, member={'type': 'Not::A::Type'}))
        self.update(group(2, member={'type': 'My::Thing', 'properties': {
            'flavor': []}}, indexed_properties=['flavor']),
            environment={'resource_registry': {'My::Thing': 'OS::Heat::None'}})
        self.assertEqual({'0': 'az1', '1': 'az2'},
                         self.stack.outputs()['zones'])

    def test_update_is_judged_against_the_live_members(self):
        def named(names, count, **properties):
            return base.inside_a_template(
                group(count, member=server(name=names), **properties))

        self.create(**named({'0': 'x', '1': 'y', '2': 'z'}, 3))
        self.update(**named({'0': 'x', '2': 'z'}, 2))
        self.assertRefused('no entry for member 1', self.update,
                           **named({'0': 'x', '2': 'z'}, 3))
        self.assertRefused('would give member 2 another entry', self.update,
                           **named(['x', 'y', 'z'], 2, start_index=1))
        self.assertPlaced('x:az1 z:az3')

    def test_temporary_member_needs_a_map_entry(self):
        def named(image):
            return group(1, member=server(name={'0': 'x'}, image=image),
                         policy=base.rolling(min_in_service=1))

        self.create(named('old'))
        self.assertRefused('min_in_service needs', self.update, named('new'))

    def test_null_attribute_is_an_error_and_not_the_default(self):
        null = {'get_attr': ['source', 'value', 'absent']}
        beside = {'source': {'type': 'OS::Heat::Value',
                             'properties': {'value': {}}}}
        self.create(group(3, beside=beside))
        for key, template in (
            ('count', group(null, beside=beside)),
            ('availability_zones',
             group(3, ['az1', null], rebalance='even', beside=beside)),
            ('availability_zones', group(3, {'list_concat': [['az1'], null]},
                                         rebalance='even', beside=beside)),
            ('zone_settings', group(3, beside=beside, zone_settings={
                'az1': {'properties': null}})),
            ('protected_members',
             group(1, protected_members=null, beside=beside)),
            ('availability_zone', group(
                None, None, server(availability_zone=null), beside=beside)),
        ):
            self.assertIn(f'{key} comes from an attribute that turned out',
                          self.update(template, expect='UPDATE_FAILED'))
        self.assertEqual([], self.destroyed())

    def test_late_bad_entry_stops_a_rollout_before_it_starts(self):
        self.create(group(3))
        flavors = {'type': 'OS::Heat::Value',
                   'properties': {'value': [SECRET, 'big', 'big']}}
        reason = self.update(group(
            3, member=server(flavor={'get_attr': ['flavors', 'value']}),
            policy=base.rolling(), beside={'flavors': flavors}),
            expect='UPDATE_FAILED')
        self.assertIn('the value for member 0', reason)
        self.assertNotIn(SECRET, reason)
        self.assertEqual({'small'}, {s.properties['flavor']
                                     for s in self.servers().values()})

    def test_each_zone_has_a_member_validated_in_full(self):
        files = {'node.yaml': json.dumps(base.template(
            {'bad': {'type': 'Not::A::Type', 'condition': 'odd'}},
            parameters={'name': {'type': 'string'}},
            conditions={'odd': {'equals': [{'get_param': 'name'}, 'odd']}}))}
        self.assertRefused('Not::A::Type', self.create, group(
            3, member=node(),
            zone_settings={'az3': {'properties': {'name': 'odd'}}}),
            files=files)


class StockTemplateTest(base.SandboxTest):
    """What works with the stock group must not be taken for bad input."""

    def test_boot_volume_behind_a_function(self):
        volume = {'volume': {'type': 'OS::Cinder::Volume',
                             'properties': {'size': 1}}}
        member = server(block_device_mapping_v2={'if': [True, [
            {'boot_index': 0, 'volume_id': {'get_resource': 'volume'}}], []]})
        del member['properties']['image']
        self.create(**base.inside_a_template(
            group(1, member=member, beside=volume)))
        self.assertPlaced('0:az1')

    def test_zone_property_that_takes_a_list(self):
        member = base.template(
            {}, {'zones': {'get_param': 'availability_zone'}},
            parameters={'availability_zone': {'type': 'comma_delimited_list'}})
        self.create(group(
            1, None, {'type': 'member.yaml',
                      'properties': {'availability_zone': base.ZONES}},
            outputs={'got': base.attribute('zones')}),
            files={'member.yaml': json.dumps(member)})
        self.assertEqual([base.ZONES], self.stack.outputs()['got'])

    def test_placeholder_with_any_map_for_the_zone_property(self):
        self.create(group(1, None, {'type': 'OS::Heat::None', 'properties': {
            'availability_zone': {'name': 'x'}}}))
        self.assertEqual({'0': None}, self.stack.outputs()['zones'])

    def test_scaling_policy_on_a_member(self):
        member = {'type': 'OS::Heat::AutoScalingGroup', 'properties': {
            'min_size': 1, 'max_size': 2, 'resource': server()}}
        self.create(group(1, None, member, beside={'up': {
            'type': 'OS::Heat::ScalingPolicy', 'properties': {
                'auto_scaling_group_id': base.attribute('resource.0'),
                'adjustment_type': 'exact_capacity',
                'scaling_adjustment': 2}}}))
        self.assertPlaced('0:')


class LateValueTest(base.SandboxTest):
    """A value that validation cannot know yet is no reason to refuse."""

    def test_boot_volume_for_each_member(self):
        volumes = {name: {'type': 'OS::Cinder::Volume',
                          'properties': {'size': 1}} for name in 'ab'}
        member = server(block_device_mapping_v2=[
            [{'boot_index': 0, 'volume_id': {'get_resource': name}}]
            for name in volumes])
        del member['properties']['image']
        self.create(group(2, member=member, beside=volumes,
                          indexed_properties=['block_device_mapping_v2']))
        self.assertEqual(
            {volume.id for volume
             in self.cloud.existing(self.stack.id, 'volume')},
            {s.properties['block_device_mapping_v2'][0]['volume_id']
             for s in self.servers().values()})

    def test_zone_var_inside_an_attribute(self):
        self.create(group(2, member={
            'type': 'OS::Heat::Value',
            'properties': {'value': {'get_attr': ['text', 'value']}}},
            beside={'text': {'type': 'OS::Heat::Value',
                             'properties': {'value': 'in %zone%'}}},
            outputs={'values': base.attribute('value')}))
        self.assertEqual(['in az1', 'in az2'], self.stack.outputs()['values'])

    def test_null_attribute_among_merged_member_properties(self):
        member = server()
        member['properties'] = {'map_merge': [
            member['properties'], {'key_name': {'get_attr': ['off', 'x']}}]}
        self.create(group(None, ['az1'], member,
                          zone_settings={'az1': {'count': 2}},
                          beside={'off': {'type': 'OS::Heat::None'}}))
        self.assertPlaced('0:az1 1:az1')

    def test_name_is_looked_up_after_the_groups_dependencies_exist(self):
        template = group(2, member=server(flavor=['small', 'missing']),
                         beside={'maker': {'type': 'OS::Heat::None'}})
        template['resources']['group']['depends_on'] = 'maker'
        self.create(template, expect=None)
        self.assertIn('the value for member 1',
                      self.stack.wait('CREATE_FAILED'))
        self.assertPlaced('')


class OptionTest(base.SandboxTest):

    def test_max_members_and_the_legacy_engine_are_refused(self):
        self.use(self.enterContext(process.Sandbox(options={
            'DEFAULT': {'max_resources_per_stack': -1,
                        'convergence_engine': False}})))
        self.assertRefused('limit of 10000 ([zoned_group] max_members)',
                           self.create, group(10001))
        self.create(group(1), expect=None)
        self.assertIn('legacy engine', self.stack.wait('CREATE_FAILED'))
