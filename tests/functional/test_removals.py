"""Who leaves a group, and when it refuses to guess."""

from tests.functional import base, shared
from tests.functional.base import attribute, group, node, rolling, server


class RemovalEntryTest(base.SandboxTest):

    def test_server_name_matches_and_an_address_is_refused(self):
        web = shared.example('servers_over_zones')
        self.create(**web)
        self.assertRefused(
            'no member matches "192.0.2.7", and this update would delete '
            'member 4 instead', self.update, **web,
            parameters={'remove': '192.0.2.7', 'count': 3})
        self.update(**web, parameters={'remove': 'web2', 'count': 3})
        self.assertEqual(['web2'], self.destroyed())
        self.assertIn('Remove member 2 in az2 (named in removal_policies)',
                      self.stack.events('web'))

    def test_former_id_matches(self):
        self.create(group(2))
        former = self.ids()['0']
        self.update(group(2, member=server(user_data='new')))
        self.update(group(1, member=server(user_data='new'), remove=[former]))
        self.assertPlaced('1:az2')

    def test_server_in_a_template_matches_by_id_name_or_former_id(self):
        self.create(group(4, member=node(name='db%index%')))
        ids = self.ids()
        self.stack.nested('group', '2').mark_unhealthy('server')
        self.update(group(4, member=node(name='db%index%')))
        self.assertNotEqual(ids['db2'], self.ids()['db2'])
        self.update(group(1, member=node(name='db%index%'),
                          remove=[ids['db0'], 'db1', ids['db2']]))
        self.assertEqual({'db3': ids['db3']}, self.ids())

    def test_id_of_a_names_earlier_holder_matches_nobody(self):
        for member in server(), node():
            self.create(group(2, member=member))
            earlier = self.ids()['1']
            self.update(group(1, member=member))
            self.update(group(2, member=member))
            self.assertRefused('no member matches', self.update,
                               group(1, member=member, remove=[earlier]))

    def test_name_that_two_servers_have_is_refused(self):
        twin = server(name='twin')
        self.create(group(2, member=twin))
        self.assertRefused('"twin" matches members 0-1', self.update,
                           group(1, member=twin, remove=['twin']))

    def test_entry_seen_before_is_harmless_and_not_matched_again(self):
        web = server(name='web%index%')
        self.create(group(1, member=web))
        self.update(group(3, member=web, remove=['web1']))
        self.assertEvent('Ignoring 1 of the new entries')
        self.update(group(2, member=web, remove=['web1']))
        self.assertEqual(['web2'], self.destroyed())

    def test_entry_refused_after_validation_is_refused_again(self):
        self.create(group(2, None, discover_zones='*'))
        for _ in range(2):
            self.assertIn('no member matches', self.update(
                group(1, None, discover_zones='*', remove=['typo']),
                expect='UPDATE_FAILED'))
        self.assertEqual([], self.destroyed())

    def test_entry_that_matched_nobody_is_refused_when_it_comes_back(self):
        self.create(group(2, remove=['typo']))
        self.update(group(2))
        self.assertRefused('no member matches', self.update,
                           group(1, remove=['typo']))

    def test_number_that_no_member_has_deletes_nobody_else(self):
        self.create(group(2))
        self.assertRefused('no member matches "7"', self.update,
                           group(1, remove=[7]))


class LeavingOrderTest(base.SandboxTest):

    def test_member_read_by_name_leaves_last(self):
        for read in attribute('resource.0.name'), attribute('refs_map', '0'):
            outputs = {'master': read}
            self.create(base.stock_group(1, outputs=outputs))
            self.update(group(3, outputs=outputs))
            self.update(group(2, outputs=outputs))
            self.assertIn('0', self.servers())
            self.assertNotIn('0', self.destroyed())
        self.assertEqual(self.ids()['0'], self.stack.outputs()['master'])

    def test_member_that_another_resource_reads_leaves_last(self):
        reader = {'reader': {'type': 'OS::Heat::Value', 'properties': {
            'value': attribute('resource.1')}}}
        self.create(group(2, ['az1'], beside=reader))
        self.update(group(1, ['az1'], beside=reader))
        self.assertEqual(['0'], self.destroyed())

    def test_member_with_a_failed_resource_inside_leaves_first(self):
        self.create(group(2, member=node()))
        self.stack.nested('group', '0').mark_unhealthy('server')
        self.update(group(1, member=node()))
        self.assertEqual(['0'], self.destroyed())
        self.assertEvent('the size fell: not working')

    def test_returning_name_goes_to_its_last_zone(self):
        self.create(group(2, ['az2', 'az1']))
        self.update(group(0, ['az1', 'az2']))
        self.update(group(2, ['az1', 'az2']))
        self.assertPlaced('0:az2 1:az1')


class SuccessorTest(base.SandboxTest):

    def test_min_in_service_covers_named_removals(self):
        policy = rolling(min_in_service=4, max_batch_size=2)
        self.create(group(4, policy=policy))
        self.update(group(4, policy=policy, remove=[0, 1]))
        self.assertEqual(['0', '1'], self.destroyed())
        history = self.cloud.history(self.stack.id)
        for moment in (s.deleted for s in history if s.deleted):
            self.assertGreaterEqual(sum(
                s.ready <= moment < (s.deleted or float('inf'))
                for s in history), 4)

    def test_address_of_an_unhealthy_node_is_free_before_it_is_reused(self):
        for policy in rolling(max_batch_size=1), {}:
            cluster = shared.example('stateful_cluster')
            db = cluster['template']['resources']['db']
            db['update_policy'] = policy
            db['properties']['availability_zones'] = ['az1']
            db['properties']['zone_settings']['az1']['count'] = 1
            self.create(**cluster)
            self.stack.nested('db').mark_unhealthy('1')
            db['properties']['removal_policies'] = [{'resource_list': [1]}]
            self.update(**cluster)
            old, new = (
                port for port in self.cloud.history(self.stack.id, 'port')
                if '10.0.1.11' in str(port.properties))
            self.assertLess(old.deleted, new.created)
            self.assertEqual(['db-az1-1'], self.destroyed())
