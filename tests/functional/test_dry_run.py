"""A dry run shows the plan, or says what it cannot know."""

import json
import subprocess
import sys

from tests.functional import base, health
from tests.functional.base import group, node, server, stock_group
from tools import stacks
from tools.sandbox import process

VALUE = {'get_attr': ['source', 'value']}


def source(value):
    return {'source': {'type': 'OS::Heat::Value',
                       'properties': {'value': value}}}


def given_by_a_parent(values, beside):
    """Return the arguments for a group whose parent gives it parameters."""
    inner = group({'get_param': 'count'},
                  member=server(user_data={'get_param': 'data'}))
    inner['parameters'] = {'count': {'type': 'number'},
                           'data': {'type': 'string'}}
    request = base.inside_a_template(inner, beside)
    request['template']['resources']['inner']['properties'] = values
    return request


class DryRun(health.HealthTest):

    def dry_run(self, **request):
        """Return what would happen to the members, by member name."""
        request.setdefault('files', base.NODE_FILES)
        changes = self.stack.dry_run(**request)
        found = {verdict: ''.join(sorted(
            r['resource_name'] for r in resources
            if r['resource_name'].isdigit()))
            for verdict, resources in changes.items()}
        return {verdict: names for verdict, names in found.items() if names}

    def reasons(self, **request):
        request.setdefault('files', base.NODE_FILES)
        return {r['resource_status_reason']
                for resources in self.stack.dry_run(**request).values()
                for r in resources if r['resource_name'].isdigit()}

    def names(self, verdict, **request):
        return sorted(r['resource_name']
                      for r in self.stack.dry_run(**request)[verdict])


class PlanTest(DryRun):

    def test_shows_the_plan_and_changes_nothing(self):
        network = {'net': {'type': 'OS::Heat::RandomString'}}
        member = server(networks=[{'network': {'get_resource': 'net'}}])
        self.create(group(4, member=member, beside=network))
        change = group(4, ['az1', 'az2'], member, beside=network, remove=[0],
                       rebalance='evacuate')
        self.assertEqual({'deleted': '0', 'unchanged': '13', 'replaced': '2',
                          'added': '4'}, self.dry_run(template=change))
        self.assertEqual([], self.destroyed())
        self.update(change)
        self.assertEqual(['0', '2'], self.destroyed())

    def test_adds_and_replaces_template_members(self):
        self.create(group(2, member=node()))
        self.stack.nested('group').mark_unhealthy('0')
        self.assertEqual({'replaced': '0', 'unchanged': '1', 'added': '2'},
                         self.dry_run(template=group(3, member=node())))

    def test_finds_a_group_inside_a_template(self):
        self.create(**base.inside_a_template(group(3, remove=[1])))
        self.assertEqual(
            {'unchanged': '023', 'added': '4'},
            self.dry_run(**base.inside_a_template(group(4, ['az4']))))

    def test_adds_a_whole_group_of_template_members(self):
        self.create(base.template({}))
        self.assertEqual({'added': '01'},
                         self.dry_run(template=group(2, member=node())))

    def test_of_a_create(self):
        preview = self.heat.stacks.preview(
            stack_name='preview', template=group(2, start_index=1))
        self.assertEqual({'1': 'az1', '2': 'az2'}, {
            r['resource_name']: r['properties']['availability_zone']
            for r in preview.resources[0]})


class ReferenceTest(DryRun):

    def test_reads_the_attributes_of_what_does_not_change(self):
        member = server(user_data=VALUE)
        self.create(group(VALUE, member=member, beside=source('3')))
        self.assertEqual(
            {'unchanged': '02', 'deleted': '1', 'added': '3'},
            self.dry_run(template=group(VALUE, member=member, remove=[1],
                                        beside=source('3'))))

    def test_follows_a_chain_of_references(self):
        beside = {'net': {'type': 'OS::Heat::RandomString'},
                  'port': {'type': 'OS::Neutron::Port', 'properties': {
                      'network': {'get_resource': 'net'}}}}
        template = group(2, beside=beside,
                         member=server(user_data={'get_resource': 'port'}))
        self.create(template)
        self.assertEqual({'unchanged': '01'}, self.dry_run(template=template))
        beside['net']['properties'] = {'length': 5}
        self.assertEqual({'replaced': '01'}, self.dry_run(template=template))

    def test_reads_the_outputs_of_a_template_until_it_is_edited(self):
        def request(value):
            inner = base.template({}, {'value': value})
            return {'template': group(VALUE, beside={
                'source': {'type': 'source.yaml'}}),
                'files': {'source.yaml': json.dumps(inner)}}

        self.create(**request(2))
        self.assertEqual({'unchanged': '01'}, self.dry_run(**request(2)))
        self.assertEqual({'updated': '01'}, self.dry_run(**request(1)))

    def test_says_that_it_cannot_know_the_count(self):
        self.create(group(VALUE, beside=source(2)))
        change = group(VALUE, beside=source(1))
        self.assertEqual({'updated': '01'}, self.dry_run(template=change))
        self.assertEqual({'not known until the update gives count'},
                         self.reasons(template=change))

    def test_says_that_it_cannot_know_a_members_value(self):
        self.create(group(2))
        change = group(2, member=server(user_data=VALUE), beside=source('a'))
        self.assertEqual({'not known until the update gives user_data'},
                         self.reasons(template=change))
        self.update(change)
        self.assertEqual(
            {'not known until the update gives user_data', 'add'},
            self.reasons(template=group(3, member=server(user_data=VALUE),
                                        beside=source('b'))))
        self.assertEqual(
            {'update (image, user_data changed), as far as is known without '
             'user_data'},
            self.reasons(template=group(2, beside=source('b'), member=server(
                user_data=VALUE, image='new'))))

    def test_doubts_a_template_in_which_something_is_to_be_repaired(self):
        files = {'source.yaml': json.dumps(base.template(
            {'secret': {'type': 'OS::Heat::RandomString'}},
            {'value': {'get_attr': ['secret', 'value']}}))}
        template = group(1, member=server(user_data=VALUE),
                         beside={'source': {'type': 'source.yaml'}})
        self.create(template, files=files)
        self.stack.nested('source').mark_unhealthy('secret')
        self.assertEqual({'not known until the update gives user_data'},
                         self.reasons(template=template, files=files))

    def test_doubts_the_id_that_an_edited_template_gives_itself(self):
        def files(length):
            return {'source.yaml': json.dumps(base.template(
                {'secret': {'type': 'OS::Heat::RandomString',
                            'properties': {'length': length}}},
                {'OS::stack_id': {'get_resource': 'secret'}}))}

        template = group(1, beside={'source': {'type': 'source.yaml'}},
                         member=server(user_data={'get_resource': 'source'}))
        self.create(template, files=files(5))
        self.assertEqual({'unchanged': '0'},
                         self.dry_run(template=template, files=files(5)))
        self.assertEqual({'not known until the update gives user_data'},
                         self.reasons(template=template, files=files(6)))

    def test_doubts_a_condition_on_what_a_parent_does_not_know(self):
        def request(value):
            inner = group({'if': [{'equals': [{'get_param': 'size'}, 'big']},
                                  2, 1]})
            inner['parameters'] = {'size': {'type': 'string'}}
            found = base.inside_a_template(inner, source(value))
            found['template']['resources']['inner']['properties'] = {
                'size': VALUE}
            return found

        self.create(**request('big'))
        self.assertEqual({'updated': '01'}, self.dry_run(**request('huge')))

    def test_group_in_a_member_of_another(self):
        def request(kind, value):
            inner = group({'get_param': 'count'}, start_index=7)
            inner['parameters'] = {'count': {'type': 'number'}}
            return {'files': {'inner.yaml': json.dumps(inner)},
                    'template': base.template({**source(value), 'cells': {
                        'type': kind, 'properties': {
                            'count': 2, 'resource_def': {
                                'type': 'inner.yaml',
                                'properties': {'count': VALUE}}}}})}

        for kind in stacks.STOCK_GROUP, stacks.ZONED_GROUP:
            self.create(**request(kind, 1))
            self.assertEqual([], self.names('deleted', **request(kind, 1)))
            self.assertEqual({'updated': '0177'},
                             self.dry_run(**request(kind, 2)))

    def test_other_stacks_are_compared_as_before(self):
        self.create(base.template({'vm': server(), **source('az2')}))
        self.assertEqual(['vm'], self.names('replaced', template=base.template(
            {'vm': server(availability_zone=VALUE), **source('az2')})))

    def test_reads_what_a_parent_passes_down(self):
        def request(count, value):
            return given_by_a_parent(
                {'count': count, 'data': {'get_resource': 'secret'}},
                {'secret': {'type': 'OS::Heat::RandomString'},
                 **source(value)})

        self.create(**request(VALUE, 2))
        self.assertEqual({'unchanged': '01'},
                         self.dry_run(**request(VALUE, 2)))
        self.assertEqual({'unchanged': '0', 'deleted': '1'},
                         self.dry_run(**request(1, 2)))
        self.assertEqual({'not known until the update gives count'},
                         self.reasons(**request(VALUE, 3)))

    def test_reads_the_references_inside_a_member(self):
        files = base.node_files(user_data={'get_resource': 'volume'})
        self.create(group(1, member=node()), files=files)
        change = {'template': group(1, member=node(metadata={'a': 'b'})),
                  'files': files}
        self.assertEqual([], self.names('replaced', **change))
        self.assertIn('server', self.names('updated', **change))


class TypeChangeTest(DryRun):

    def test_from_the_stock_group(self):
        for member in server(), node():
            self.create(stock_group(3, member))
            change = {'template': group(2, None, member, remove=[1]),
                      'files': base.NODE_FILES}
            self.assertEqual([], self.names('replaced', **change))
            self.assertEqual({'unchanged': '02', 'deleted': '1'},
                             self.dry_run(**change))

    def test_back_to_the_stock_group(self):
        def inside(template):
            return base.inside_a_template({**template, 'outputs': {}})

        for wrap in (lambda template: {'template': template}), inside:
            self.create(**wrap(group(2, None, start_index=1)))
            self.assertEqual({'unchanged': '12', 'added': '3'},
                             self.dry_run(**wrap(stock_group(3))))
            self.update(**wrap(stock_group(3)))
            self.assertPlaced('1: 2: 3:')

    def test_way_back_reads_the_references(self):
        files = base.node_files(user_data={'get_resource': 'volume'})
        member = node(metadata={'size': VALUE})
        self.create(group(1, None, member, beside=source('2')), files=files)
        changes = self.stack.dry_run(
            stock_group(1, member, beside=source('2')), files=files)
        self.assertEqual([], changes['replaced'])
        self.assertIn('server', [resource['resource_name']
                                 for resource in changes['unchanged']])

    def test_after_a_failed_check(self):
        for member in server(), node():
            self.create(stock_group(2, member))
            self.set_status('0', 'SHUTOFF')
            self.check()
            self.assertEqual([], self.names(
                'replaced', template=group(2, None, member),
                files=base.NODE_FILES))

    def test_after_a_failed_update(self):
        self.create(stock_group(1))
        self.update(stock_group(1, server(image='broken', user_data='new')),
                    expect='UPDATE_FAILED')
        self.assertEqual({'updated': '0'},
                         self.dry_run(template=group(1, None)))

    def test_group_that_is_marked_unhealthy_is_still_replaced(self):
        for template in stock_group(1, node()), group(1, None, node()):
            self.create(template)
            self.stack.mark_unhealthy('group')
            self.assertEqual({'deleted': '0', 'added': '0'}, self.dry_run(
                template=group(1, None, node(image='new'))))


class FilterTest(DryRun):

    def printed(self, template, files=base.NODE_FILES):
        return subprocess.check_output(
            [sys.executable, 'examples/dry_run_members.py', 'group'],
            input=json.dumps(self.stack.dry_run(template, files=files)),
            cwd=process.REPOSITORY, text=True).splitlines()

    def test_names_what_a_template_member_loses(self):
        self.create(group(2, member=node()))
        self.assertEqual(
            ['0  updated    update (user_data changed); server is replaced',
             '1  updated    update (image changed)'],
            self.printed(group(2, member=node(user_data=['new', None],
                                              image=[None, 'new']))))

    def test_names_a_resource_that_the_members_template_drops(self):
        self.create(group(1, member=node()))
        member = json.loads(base.NODE_FILES['node.yaml'])
        del member['resources']['volume']
        self.assertEqual(
            ['0  updated    update (node.yaml changed); volume is deleted'],
            self.printed(group(1, member=node()),
                         {'node.yaml': json.dumps(member)}))

    def test_foresees_a_repair(self):
        repair = 'repair (its server is gone or in ERROR)'
        for member, line in (
                (server(), f'0  replaced   {repair}'),
                (node(), f'0  updated    {repair}; server is replaced')):
            self.create(health.repairing(1, member=member))
            self.lose('0')
            self.assertEqual([line],
                             self.printed(health.repairing(1, member=member)))
            self.assertEqual({'0': 'ok'}, self.details('health'))

    def test_shows_that_an_autoscaling_group_loses_its_members(self):
        self.create(base.template({'group': {
            'type': 'OS::Heat::AutoScalingGroup', 'properties': {
                'min_size': 1, 'max_size': 1, 'resource': server()}}}))
        self.assertEqual(['added', 'deleted'], [
            line.split()[1] for line in self.printed(group(1))])
