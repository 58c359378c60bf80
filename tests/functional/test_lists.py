"""Each member keeps its own entry while a list is edited."""

import json

from tests.functional import base, shared
from tests.functional.base import group, server


def flavored(flavors, count=3, **properties):
    return group(count, member=server(flavor=list(flavors)), **properties)


class PerMemberListTest(base.SandboxTest):

    def flavors(self):
        return ''.join(s.properties['flavor']
                       for _, s in sorted(self.servers().items()))

    def test_member_whose_entry_is_dropped_leaves(self):
        def hosts(names, zones):
            fields = shared.example('list_of_names')
            given = fields['template']['resources']['hosts']['properties']
            given['count'] = len(names)
            given['resource_def']['properties'].update(
                name=list(names), availability_zone=zones)
            return fields

        self.create(**hosts('ABCD', ['az1', 'az2']))
        before = self.ids()
        self.update(**hosts('ABCDE', base.ZONES))
        self.update(**hosts('ABCD', base.ZONES))
        self.assertEqual(before, self.ids())
        self.assertIn('its entry has left a list',
                      '\n'.join(self.stack.events('hosts')))

    def test_shift_is_refused_and_a_placeholder_cures_it(self):
        for placeholder in None, 'DELETED', 'missing':
            self.create(flavored('xyz'))
            self.assertRefused(
                'would give member 2 another one. Keep null or DELETED',
                self.update, flavored('xz', 2, remove=[1]))
            self.update(flavored(['x', placeholder, 'z'], 2, remove=[1]))
            self.assertEqual('xz', self.flavors())
            self.assertEqual(['1'], self.destroyed())

    def test_placeholder_alone_says_who_leaves(self):
        self.create(flavored('xyz'))
        self.update(flavored(['DELETED', 'y', 'z'], 2))
        self.assertRefused('would give the new member 0 the entry DELETED',
                           self.update, flavored(['DELETED', 'y', 'z'], 3))
        self.assertPlaced('1:az2 2:az3')

    def test_longer_list_may_not_deal_survivors_anew(self):
        self.create(flavored('ab'))
        self.assertRefused('goes from 2 to 3 entries', self.update,
                           flavored('abb'))
        for allowed in 'abc', 'cba', 'd':
            self.update(flavored(allowed))
            self.assertEqual((allowed * 3)[:3], self.flavors())


class WholeListTest(base.SandboxTest):

    def test_servers_keep_the_ports_of_a_companion_group(self):
        files = {'node.yaml': json.dumps(base.template(
            {'server': server(
                name={'get_param': 'index'},
                availability_zone={'get_param': 'availability_zone'},
                networks=[{'port': {'get_param': [
                    'ports', {'get_param': 'index'}]}}])},
            parameters={'index': {'type': 'string'},
                        'availability_zone': {'type': 'string'},
                        'ports': {'type': 'comma_delimited_list'}}))}

        def with_ports(count, zones):
            return group(count, zones, {'type': 'node.yaml', 'properties': {
                'index': '%index%', 'ports': {'get_attr': ['ports', 'refs']}}},
                beside={'ports': {
                    'type': 'OS::Heat::ResourceGroup', 'properties': {
                        'count': count, 'resource_def': {
                            'type': 'OS::Neutron::Port',
                            'properties': {'network': 'private'}}}}})

        self.create(with_ports(4, ['az1', 'az2']), files=files)
        self.update(with_ports(5, base.ZONES), files=files)
        self.update(with_ports(4, base.ZONES), files=files)
        self.assertEqual(['4'], self.destroyed())
        self.assertEqual(
            {port.id for port in self.cloud.existing(self.stack.id, 'port')},
            {s.properties['networks'][0]['port']
             for s in self.servers().values()})
