"""A dry run shows the plan, or says what it cannot know."""

import json

from tests.functional import base
from tests.functional.base import group, node, server, stock_group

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


class DryRun(base.SandboxTest):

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
            {'update (user_data changed), as far as is known without '
             'user_data', 'add'},
            self.reasons(template=group(3, member=server(user_data=VALUE),
                                        beside=source('b'))))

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

    def test_group_that_is_marked_unhealthy_is_still_replaced(self):
        self.create(stock_group(1))
        self.stack.mark_unhealthy('group')
        self.assertEqual(['group'],
                         self.names('replaced', template=group(1, None)))
