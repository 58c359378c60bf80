import json

from tests.functional import base
from tests.functional.base import group, node, server, stock_group
from tools import stacks


class RollbackTest(base.SandboxTest):

    def test_restores_names_zones_and_retired_names(self):
        self.create(group(3))
        self.update(group(3, ['az4']))
        self.update(group(3, ['az4'], remove=[1, 4],
                          beside=base.failing_after('group')),
                    disable_rollback=False, expect='ROLLBACK_COMPLETE')
        self.assertPlaced('0:az1 1:az2 2:az3')
        self.assertEqual(['1', '3'], self.destroyed())
        self.update(group(5, ['az4']))
        self.assertPlaced('0:az1 1:az2 2:az3 3:az4 4:az4')

    def test_member_that_it_cannot_recreate_is_not_tied_to_a_dead_zone(self):
        self.create(group(3))
        self.cloud.set_zone('az3', 'full')
        self.update(group(2, beside=base.failing_after('group')),
                    disable_rollback=False, expect='ROLLBACK_FAILED')
        self.update(group(3, ['az1', 'az2']), disable_rollback=True)
        self.assertPlaced('0:az1 1:az2 2:az1')

    def test_inside_a_template(self):
        self.create(**base.inside_a_template(group(3)))
        self.update(**base.inside_a_template(group(3, remove=[0]),
                                             base.failing_after('inner')),
                    disable_rollback=False, expect='ROLLBACK_COMPLETE')
        self.assertPlaced('0:az1 1:az2 2:az3')
        self.assertEqual(['0', '3'], self.destroyed())

    def test_leaves_alone_a_group_that_the_update_never_reached(self):
        self.create(group(2))
        self.update(group(2, remove=[0]))
        blocked = group(1, beside=base.failing_after([]))
        blocked['resources']['group']['depends_on'] = 'fault'
        self.update(blocked, disable_rollback=False,
                    expect='ROLLBACK_COMPLETE')
        self.assertPlaced('1:az2 2:az3')
        self.assertEqual(['0'], self.destroyed())


class AdoptTest(base.SandboxTest):

    def abandon(self):
        data = self.heat.stacks.abandon(self.stack.path)
        self.stack.wait_for_action('DELETE')
        return data

    def adopt(self, data, expect='ADOPT_COMPLETE'):
        self.create(data['template'], expect=expect,
                    adopt_stack_data=json.dumps(data))

    def refs(self):
        return {name: member.physical_resource_id for name, member
                in self.stack.nested('group').resources().items()}

    def test_keeps_names_zones_and_retired_names(self):
        self.create(group(3))
        self.update(group(3, ['az4'], remove=[1]))
        self.update(group(3, ['az1']))
        ids = self.ids()
        self.adopt(self.abandon())
        self.assertEqual(ids, self.refs())
        self.update(group(4, ['az2']))
        self.assertEqual({'0': 'az1', '2': 'az3', '3': 'az4', '4': 'az2'},
                         self.stack.outputs()['zones'])
        self.assertLessEqual(ids.items(), self.refs().items())

    def test_of_a_stock_group(self):
        self.create(stock_group(2, server(availability_zone='az4')))
        ids = self.ids()
        self.adopt({**self.abandon(), 'template': group(2)})
        self.assertEqual({'0': 'az4', '1': 'az4'},
                         self.stack.outputs()['zones'])
        self.update(group(2))
        self.assertEqual(ids, self.refs())

    def test_newer_format_is_refused(self):
        self.create(group(1))
        data = self.abandon()
        data['resources']['group']['template']['outputs'][
            'zoned_group_state']['value'] = '{"version": 99}'
        self.adopt(data, expect=None)
        self.assertIn('format 99', self.stack.wait('ADOPT_FAILED'))

    def test_update_of_a_newer_format_changes_nothing(self):
        self.create(group(2))
        members = self.stack.nested('group')
        newer = self.heat.stacks.template(members.path)
        newer['outputs']['zoned_group_state']['value'] = '{"version": 99}'
        members.update(newer)
        self.assertRefused('format 99', self.update, group(1))
        self.assertEqual([], self.destroyed())
        self.stack.delete()


class TypeChangeTest(base.SandboxTest):

    def test_keeps_every_member_and_reads_its_zone(self):
        for make in server, node:
            fixed = make(availability_zone='az3')
            self.create(stock_group(3, fixed))
            self.update(stock_group(2, fixed, remove=['1']))
            self.update(group(4, member=make()))
            self.assertPlaced('0:az3 2:az3 3:az1 4:az2')
            self.assertEqual(['1'], self.destroyed())
            self.assertEqual('az3', self.stack.outputs()['zones']['0'])

    def test_zone_is_matched_through_a_pattern_or_refused(self):
        self.create(stock_group(1, server(availability_zone='az2')))
        pattern = server(availability_zone='az%zone%')
        for zones in [1, 3], []:
            self.assertRefused('Cannot tell which listed zone member 0 is in',
                               self.update, group(2, zones, pattern))
        self.update(group(2, [1, 2], pattern))
        self.assertPlaced('0:az2 1:az1')
        self.assertEqual([], self.destroyed())

    def test_members_without_a_zone_count_where_they_stand(self):
        self.cloud.set_default_zone('az3')
        self.create(stock_group(2))
        self.update(group(4))
        self.assertPlaced('0: 1: 2:az1 3:az2')
        self.assertEqual([], self.destroyed())
        self.assertEqual({'0': 'az3', '1': 'az3', '2': 'az1', '3': 'az2'},
                         self.stack.outputs()['zones'])

    def test_zone_var_needs_the_zones_to_be_stated(self):
        def value(**properties):
            return {'type': 'OS::Heat::TestResource', 'properties': properties}

        self.create(stock_group(2, value(value='az2')))
        self.assertRefused('no zone is known for members 0-1', self.update,
                           group(2, member=value(value='%zone%')))
        self.update(group(None, None, value(
            value='%zone%', availability_zone={'0': 'az2', '1': 'az2'})))
        self.update(group(3, member=value(value='%zone%')))
        self.assertEqual({'0': 'az2', '1': 'az2', '2': 'az3'},
                         self.stack.outputs()['zones'])
        members = self.stack.nested('group').resources().values()
        self.assertEqual({'CREATE_COMPLETE'},
                         {member.resource_status for member in members})

    def test_any_other_type_is_replaced_as_usual(self):
        self.create(base.template({'group': node(name='old')}))
        self.update(group(1))
        self.assertPlaced('0:az1')

    def test_rolls_back_to_the_stock_group(self):
        self.create(stock_group(2))
        self.update(group(3, beside=base.failing_after('group')),
                    disable_rollback=False, expect='ROLLBACK_COMPLETE')
        self.assertPlaced('0: 1:')
        self.assertEqual(['2'], self.destroyed())
        self.assertEqual(stacks.STOCK_GROUP,
                         self.stack.resources()['group'].resource_type)

    def test_stock_group_takes_over_names_with_gaps(self):
        self.create(group(4, None, start_index=2))
        self.stack.nested('group').mark_unhealthy('3')
        self.update(group(3, None, start_index=2))
        self.update(stock_group(3))
        self.assertPlaced('2: 4: 5:')
        self.assertEqual(['3'], self.destroyed())
