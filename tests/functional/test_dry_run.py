"""A dry run shows the plan, or says what it cannot know."""

from tests.functional import base
from tests.functional.base import group, node, server


class DryRunTest(base.SandboxTest):

    def dry_run(self, **request):
        """Return what would happen to the members, by member name."""
        request.setdefault('files', base.NODE_FILES)
        changes = self.stack.dry_run(**request)
        found = {verdict: ''.join(sorted(
            r['resource_name'] for r in resources
            if r['resource_name'].isdigit()))
            for verdict, resources in changes.items()}
        return {verdict: names for verdict, names in found.items() if names}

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

    def test_makes_no_guess_at_what_attributes_will_be(self):
        source = {'source': {'type': 'OS::Heat::Value',
                             'properties': {'value': 2}}}
        value = {'get_attr': ['source', 'value']}
        template = group(value, protected_members=[0, 1], beside=source)
        self.create(template)
        self.assertEqual({'unchanged': '01'}, self.dry_run(template=template))
        self.assertEqual('2', self.dry_run(template=group(
            3, member=server(flavor=value), beside=source))['added'])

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
