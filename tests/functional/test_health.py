"""Health decides who leaves, and who counts for min_in_service."""

import math

from tests.functional import base, health
from tests.functional.base import attribute, group, node, rolling, server
from tools import stacks
from tools.sandbox import nova_client


class LeavingTest(health.HealthTest):

    def test_dead_leave_first_and_then_stopped(self):
        self.create(group(5))
        self.set_status('0', 'SHUTOFF')
        self.lose('1')
        self.set_status('2', 'ERROR')
        self.update(group(3))
        self.assertPlaced('0:az1 3:az1 4:az2')
        self.assertEvent('the size fell: not working')
        self.update(group(2))
        self.assertPlaced('3:az1 4:az2')
        self.assertEvent('the size fell: stopped')

    def test_marked_or_lost_server_inside_a_member(self):
        self.create(group(4, member=node()))
        self.stack.nested('group', '0').mark_unhealthy('server')
        self.lose('1')
        self.update(group(2, member=node()))
        self.assertPlaced('2:az3 3:az1')
        self.assertEqual(['0', '1'], self.destroyed('volume'))


class InServiceTest(health.HealthTest):

    def rollout(self, image, make=server):
        """Return a group whose servers a new image rebuilds in place."""
        return group(3, member=make(image=image,
                                    metadata={'boot_seconds': .1}),
                     policy=rolling(min_in_service=2))

    def serving_during_updates(self, out_of_service):
        """Return how many others were up as each update began."""
        servers = self.cloud.history(self.stack.id)

        def is_up(thing, moment):
            return (thing.id not in out_of_service
                    and thing.ready <= moment < (thing.deleted or moment + 1)
                    and not any(start <= moment < end for start, end
                                in self.cloud.updates(thing.id)))

        return [sum(is_up(other, start) for other in servers)
                for start in sorted(
                    start for thing in servers
                    for start, _ in self.cloud.updates(thing.id)
                    if thing.id not in out_of_service)]

    def test_marked_server_inside_is_repaired_before_anyone_goes_down(self):
        self.create(self.rollout('v1', node))
        before = self.ids()
        self.stack.nested('group', '0').mark_unhealthy('server')
        self.update(self.rollout('v2', node))
        self.assertEqual([2, 2], self.serving_during_updates([before['0']]))
        self.assertReplaced(['0'], before)
        self.assertEqual([], self.destroyed('volume'))

    def test_stopped_server_needs_cover_and_is_kept(self):
        self.create(self.rollout('v1'))
        before = self.ids()
        self.set_status('2', 'SHUTOFF')
        self.update(self.rollout('v2'))
        self.assertEqual([2, 2], self.serving_during_updates([before['2']]))
        self.assertReplaced([], before)

    def test_server_that_dies_between_batches(self):
        self.create(self.rollout('v1'))
        before = self.ids()
        self.update(self.rollout('v2'), expect=None, environment={
            'resource_registry': {'resources': {
                'group': {'2': {'hooks': 'pre-update'}}}}})
        members = self.stack.nested('group')
        stacks.wait_until(lambda: any(
            'paused until Hook' in event for event in members.events('2')), 60)
        self.set_status('0', 'ERROR')
        self.heat.resources.signal(members.path, '2',
                                   {'unset_hook': 'pre-update'})
        self.stack.wait('UPDATE_COMPLETE')
        # The first batch had begun when the server died.
        self.assertEqual([1, 2], self.serving_during_updates([before['0']]))
        self.assertReplaced(['0'], before)


class CostTest(health.HealthTest):

    def calls_for(self, template):
        before = len(self.cloud.server_calls())
        self.update(template)
        return self.cloud.server_calls()[before:]

    def listing(self):
        """Return the calls that list all servers, down to an empty page."""
        pages = len(self.cloud.server_conditions()) / nova_client.PAGE_SIZE
        return ['list'] * (math.ceil(pages) + 1)

    def test_nova_is_asked_only_when_it_matters_and_then_once_for_all(self):
        before = self.cloud.server_calls()
        self.create(group(6))
        self.assertEqual(before, self.cloud.server_calls())
        self.assertEqual([], self.calls_for(group(6)))
        self.assertEqual([], self.calls_for(group(8)))
        self.assertEqual([], self.calls_for(group(7, remove=[7])))
        self.assertEqual(self.listing(), self.calls_for(group(6)))
        self.lose('0')
        self.assertEqual([*self.listing(), 'get'], self.calls_for(group(5)))
        self.assertEqual([], self.calls_for(group(0)))

    def test_members_without_servers_need_no_nova(self):
        member = {'type': 'OS::Heat::TestResource',
                  'properties': {'value': '%zone%'}}
        self.create(health.repairing(3, member=member))
        listings = self.cloud.listings()
        self.assertEqual([], self.calls_for(
            health.repairing(2, member=member)))
        self.assertEqual(listings, self.cloud.listings())


class DetailsTest(health.HealthTest):

    def test_describes_each_member_as_of_the_last_operation(self):
        def template(image):
            return group(4, member=server(image=image), protected_members=[1],
                         policy=rolling(held_members=[0, 1, 2]),
                         outputs={'details': attribute('member_details')})

        self.create(template('v1'))
        ids = self.ids()
        self.lose('0')
        self.set_status('1', 'PAUSED')
        self.assertEqual({'ok'}, set(self.details('health').values()))
        self.update(template('v2'))
        self.assertEqual({
            name: {'zone': zone, 'id': ids[name], 'health': word,
                   'up_to_date': name == '3', 'protected': name == '1'}
            for name, zone, word in zip('0123', [*base.ZONES, 'az1'],
                                        ['dead', 'stopped', 'ok', 'ok'])
        }, self.stack.outputs()['details'])

        self.set_status('1', 'ACTIVE')
        self.update(template('v2'))
        self.stack.nested('group').mark_unhealthy('2')
        self.assertEqual({'0': 'dead', '1': 'ok', '2': 'failed', '3': 'ok'},
                         self.details('health'))
