"""max_updated and held_members, and all that they must hold through."""

import functools
import json

from tests.functional import base, shared
from tests.functional.base import group, node, rolling
from tests.functional.releases import ReleaseTest, release
from tools.sandbox import simulator


def nodes(version, limit='all', held='', count=3, zones=base.ZONES,
          member=None, **properties):
    """Return a stack whose limits come from parameters, given as text."""
    template = group(count, zones, member or node(), **properties,
                     policy=rolling(max_batch_size=3,
                                    max_updated={'get_param': 'limit'},
                                    held_members={'get_param': 'held'}))
    template['parameters'] = {'limit': {'type': 'string'},
                              'held': {'type': 'comma_delimited_list'}}
    return {'template': template, 'files': release(version),
            'parameters': {'limit': limit, 'held': held}}


class CanaryTest(ReleaseTest):

    def start_canary(self, **settings):
        self.create(**nodes('old', **settings))
        self.update(**nodes('new', '1', **settings))

    def test_one_then_some_then_all(self):
        self.start_canary()
        self.assertRuns('0:old 1:old 2:new')
        for limit in ' 1 ', '0':
            self.assertChangesNobody(**nodes('new', limit))
        self.assertRefused('max_updated must be a whole number', self.update,
                           **nodes('new', 'half'))
        self.update(None, existing=True, files={}, parameters={'limit': '2'})
        self.assertRuns('0:old 1:new 2:new')
        self.update(**nodes('new', 'All'))
        self.assertRuns('0:new 1:new 2:new')
        self.assertEqual(['0', '1', '2'], self.destroyed())

    def test_going_back_touches_only_the_canary(self):
        self.create(**nodes('old'))
        for limit in '1', '':
            self.update(**nodes('new', '1'))
            self.update(**nodes('old', limit))
            self.assertRuns('0:old 1:old 2:old')
        self.assertEqual(['2'] * 4, self.destroyed())

    def test_failed_canary_is_the_one_to_get_the_fix(self):
        self.create(**nodes('old'))
        broken = {**nodes('', '1'), 'files': release('x', image='broken')}
        self.update(**broken, expect='UPDATE_FAILED')
        self.update(**nodes('fixed', '1'))
        self.assertRuns('0:old 1:old 2:fixed')

    def test_rollback_returns_to_the_canary(self):
        self.start_canary()
        fault = base.failing_after('group')
        for failing in (nodes('new', '2', beside=fault),
                        {**nodes(''), 'files': release('x', image='broken')}):
            self.update(**failing, disable_rollback=False,
                        expect='ROLLBACK_COMPLETE')
            self.assertRuns('0:old 1:old 2:new')

    def test_rollback_returns_a_member_whose_template_heat_has_purged(self):
        def plain(version, count, **settings):
            return nodes(version, '1', count=count, **settings,
                         member=base.server(user_data=version))

        self.create(**plain('old', 3))
        self.update(**plain('new', 3))
        # The canary leaves, so another member takes its turn.
        self.update(**plain('new', 2, beside=base.failing_after('group')),
                    disable_rollback=False, expect='ROLLBACK_COMPLETE')
        self.assertRuns('0:old 1:old 2:new')

    def test_held_members_stay_for_as_long_as_they_are_listed(self):
        self.create(**nodes('old'))
        self.update(**nodes('new', '-1', '0, 2,'))
        self.assertRuns('0:old 1:new 2:old')
        self.assertEvent('members 0, 2 on an older revision (held_members)')
        self.update(**nodes('newer', held='1,2'))
        self.assertRuns('0:newer 1:new 2:old')

    def test_limits_hold_through_count_changes_signals_and_failover(self):
        settings = {'beside': shared.scaling_policy(1), 'max_size': 5,
                    'zone_failover': True}
        self.start_canary(count=2, **settings)
        self.cloud.set_zone('az3', simulator.FULL)
        self.update(**nodes('new', '1', count=3, **settings))
        self.assertEvent('Zone failover')
        self.assertIn('to 4 members', shared.scale(self.stack))
        self.assertRuns('0:old 1:new 2:new 3:new')
        self.update(**nodes('new', '1', count=2, **settings))
        self.assertRuns('0:old 1:new')
        self.assertNotIn('0', self.destroyed())

    def test_waiting_member_moves_and_is_repaired_at_its_own_revision(self):
        self.start_canary(count=2)
        moved = nodes('new', '1', count=2, zones=['az2', 'az3'],
                      rebalance='evacuate')
        self.update(**moved)
        self.assertPlaced('0:az3 1:az2')
        self.assertRuns('0:old 1:new')
        self.stack.nested('group', '0').mark_unhealthy('server')
        self.update(**moved)
        self.assertRuns('0:old 1:new')
        self.assertEqual(['0', '0', '1'], self.destroyed())
        self.assertEqual([], self.destroyed('volume'))

    def test_check_suspend_and_outputs_see_a_waiting_member(self):
        settings = {'count': 2, 'outputs': {
            'ids': base.attribute('attributes', 'server_id')}}
        self.start_canary(**settings)
        for action in 'check', 'suspend', 'resume':
            getattr(self.heat.actions, action)(self.stack.path)
            self.stack.wait_for_action(action.upper())
            self.assertEqual(self.ids(), self.stack.outputs()['ids'])
        self.update(**nodes('new', '1', **settings))
        self.assertRuns('0:old 1:new')
        self.assertEqual(['1'], self.destroyed())
        self.stack.delete()
        self.assertEqual({}, self.servers())

    def test_waiting_member_outlives_its_registry_alias(self):
        def aliased(version, limit):
            alias, url = f'My::{version}', f'{version}.yaml'
            return {**nodes(version, limit, count=2,
                            member={**node(), 'type': alias}),
                    'files': {url: release(version)['node.yaml']},
                    'environment': {'resource_registry': {alias: url}}}

        self.create(**aliased('old', ''))
        self.update(**aliased('new', '1'))
        self.assertEqual({}, self.foreseen(**aliased('new', '1')))
        self.stack.nested('group', '0').mark_unhealthy('server')
        self.update(**aliased('new', '1'))
        self.assertRuns('0:old 1:new')
        self.update(**aliased('new', ''))
        self.assertRuns('0:new 1:new')
        self.assertEqual([], self.destroyed('volume'))

    def adopt_and_finish(self, release_of):
        """Return who runs what once an adopted canary has gone to all."""
        self.create(**release_of('old', 'all'))
        self.update(**release_of('new', '1'))
        built_by = self.stack.id
        data = self.heat.stacks.abandon(self.stack.path)
        self.stack.wait_for_action('DELETE')
        self.create(**release_of('new', '1'), expect='ADOPT_COMPLETE',
                    adopt_stack_data=json.dumps(data))
        self.assertChangesNobody(**release_of('new', '1'))
        self.update(**release_of('new', 'all'))
        return sorted(f'{server.name}:{server.properties["user_data"]}'
                      for root in (built_by, self.stack.id)
                      for server in self.cloud.existing(root))

    def test_abandon_and_adopt_keep_a_waiting_members_properties(self):
        def by_property(version, limit):
            member = node(user_data=version)
            return {**nodes('', limit, count=2, member=member),
                    'files': base.NODE_FILES}

        running = self.adopt_and_finish(by_property)
        self.assertEqual(['0:new', '1:new'], running)

    def test_abandon_and_adopt_name_those_that_waited_for_a_file(self):
        self.adopt_and_finish(functools.partial(nodes, count=2))
        self.assertEvent('Heat takes member 0 to be built from the files')
