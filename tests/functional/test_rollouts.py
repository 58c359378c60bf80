"""Rolling updates and moves, and every way in which they are cut short."""

import json
import math

from tests.functional import base
from tests.functional.base import group, node, rolling, server
from tools import stacks
from tools.sandbox import process

BRISK = {'boot_seconds': .2}


class RolloutTest(base.SandboxTest):

    def outages(self, since):
        """Return (start, end, server) for each build or update of a server."""
        return [(start, end, server)
                for server in self.cloud.history(self.stack.id)
                for start, end in [(server.created, server.ready),
                                   *self.cloud.updates(server.id)]
                if start > since]

    def fewest_in_service(self, since):
        """Count a member as out from when Heat touches it until it is up."""
        servers = self.cloud.history(self.stack.id)
        outages = self.outages(since)

        def in_service(moment):
            built = {s.slot for s in servers if not s.broken
                     and s.ready <= moment < (s.deleted or math.inf)}
            return len(built - {s.slot for start, end, s in outages
                                if start <= moment < end})

        return min(map(in_service, [
            *(start for start, _, _ in outages),
            *(s.deleted for s in servers if s.deleted)]))

    def built(self):
        return max(s.ready for s in self.cloud.history(self.stack.id))

    def user_data(self):
        return [server.properties.get('user_data')
                for _, server in sorted(self.servers().items())]


class PolicyTest(RolloutTest):

    def test_min_in_service_holds_for_replacements_and_rebuilds(self):
        policy = rolling(min_in_service=3, max_batch_size=2)
        self.create(group(4, remove=[1]))
        since = self.built()
        for change in {'user_data': 'new'}, {'user_data': 'new', 'image': 'x'}:
            self.update(group(4, member=server(metadata=BRISK, **change),
                              policy=policy))
            self.assertPlaced('0:az1 2:az3 3:az2 4:az2')
        # It is 4 when the two members of a batch happen not to overlap.
        self.assertGreaterEqual(self.fewest_in_service(since), 3)
        self.assertEqual(['0', '2', '3', '4', '5', '5'], self.destroyed())

    def test_min_in_service_holds_while_shrinking_and_moving(self):
        self.create(group(5, member=server(metadata=BRISK)))
        since = self.built()
        self.update(group(3, ['az3', 'az4'], server(metadata=BRISK),
                          rebalance='even', policy=rolling(min_in_service=3)))
        self.assertEqual(3, self.fewest_in_service(since))
        self.assertPlaced('0:az4 1:az4 2:az3')

    def test_zone_by_zone_finishes_each_zone_first(self):
        self.create(group(5, ['az1', 'az2']))
        since = self.built()
        self.update(group(
            5, ['az1', 'az2'], server(user_data='new', metadata=BRISK),
            policy=rolling(max_batch_size=2, zone_by_zone=True)))
        outages = self.outages(since)
        self.assertLess(
            max(end for _, end, s in outages if s.zone == 'az1'),
            min(start for start, _, s in outages if s.zone == 'az2'))
        self.assertEvent('Batch 3 of 3: update members 1, 3 in az2')

    def test_any_property_starts_a_rollout(self):
        self.create(group(2))
        self.update(group(2, index_width=2, policy=rolling()))
        self.assertPlaced('00:az1 01:az2')
        self.assertEvent('Batch 2 of 2')

    def test_moves_go_one_at_a_time_and_new_before_old(self):
        self.create(group(4, ['az1'], server(metadata=BRISK)))
        self.update(group(4, ['az1', 'az2'], server(metadata=BRISK),
                          rebalance='even'))
        self.assertPlaced('0:az1 1:az1 2:az2 3:az2')
        history = self.cloud.history(self.stack.id)
        self.assertLess(history[4].ready, history[5].created)
        for new in history[4:]:
            old = next(s for s in history if s.slot == new.slot)
            self.assertLess(new.ready, old.deleted)

    def test_old_member_file_lasts_until_the_last_batch(self):
        self.create(group(2, member=node()))
        renamed = {**node(), 'type': 'other.yaml'}
        files = {'other.yaml': base.NODE_FILES['node.yaml']}
        self.update(group(2, member=renamed, policy=rolling()), files=files)
        self.assertEqual([], self.destroyed())
        self.assertEqual(files, self.heat.stacks.files(
            self.stack.nested('group').path))


class ChangedParametersTest(RolloutTest):
    """A member keeps its old file, and so its parameters, until its turn."""

    def files(self, without=None, **parameters):
        member = json.loads(base.NODE_FILES['node.yaml'])
        member['parameters'].update(parameters)
        if without:
            del member['parameters'][without]
            del member['resources']['server']['properties'][without]
        return {'node.yaml': json.dumps(member)}

    def test_rollout_of_a_new_parameter_can_be_rolled_back(self):
        self.create(group(3, member=node(), policy=rolling()))
        self.update(
            group(3, member=node(tier='gold'), policy=rolling(),
                  beside=base.failing_after('group')),
            files=self.files(tier={'type': 'string', 'default': ''}),
            disable_rollback=False, expect='ROLLBACK_COMPLETE')
        self.assertEqual([], self.destroyed())

    def test_dropped_renamed_or_required_parameter_rolls(self):
        optional = {'type': 'string', 'default': ''}
        for member, files in (
            (node(), self.files('user_data')),
            (node(tier='x'), self.files('user_data', tier=optional)),
            (node(user_data='y', tier='x'),
             self.files(tier={'type': 'string'})),
        ):
            self.create(group(2, member=node(user_data='x')))
            self.update(group(2, member=member, policy=rolling()), files=files)
            self.assertEqual(['0', '1'], self.destroyed())
            self.assertEvent('Batch 2 of 2')

    def test_parameter_defaults_cover_a_new_parameter(self):
        self.create(group(2, member=node()))
        self.update(group(2, member=node(tier='gold'), policy=rolling()),
                    files=self.files(tier={'type': 'string'}),
                    environment={'parameter_defaults': {'tier': 'tin'}})
        self.assertEvent('Batch 2 of 2')


class FailureTest(RolloutTest):

    def failing_at_1(self, make=server):
        return group(3, member=make(user_data='new',
                                    image=['linux', 'broken', 'linux']),
                     policy=rolling(min_in_service=3))

    def test_rollout_stops_at_a_failure_and_the_next_update_goes_on(self):
        for make in server, node:
            self.create(group(3, member=make()))
            since = self.built()
            self.update(self.failing_at_1(make), expect='UPDATE_FAILED')
            self.assertEqual(['2'], self.destroyed())
            self.update(group(3, member=make(user_data='new', image='linux'),
                              policy=rolling(min_in_service=3)))
            self.assertPlaced('0:az1 1:az2 2:az3')
            self.assertEqual(['0', '1', '2', '3'], self.destroyed())
            self.assertEqual(3, self.fewest_in_service(since))

    def test_rollback_of_a_rollout_spares_those_it_had_not_replaced(self):
        self.create(group(3, policy=rolling(min_in_service=3)))
        before = self.ids()
        self.update(self.failing_at_1(), disable_rollback=False,
                    expect='ROLLBACK_COMPLETE')
        self.assertPlaced('0:az1 1:az2 2:az3')
        self.assertEqual([None] * 3, self.user_data())
        self.assertEqual({'0', '1'}, {name for name, _ in
                                      before.items() & self.ids().items()})

    def test_failed_move_leaves_the_member_in_its_old_zone(self):
        for make in server, node:
            self.cloud.reset_zones()
            self.create(group(2, ['az1'], make()))
            self.cloud.set_zone('az2', 'full')
            self.update(group(2, ['az1', 'az2'], make(), rebalance='even'),
                        expect='UPDATE_FAILED')
            shown = self.heat.resources.get(self.stack.path,
                                            'group').attributes
            self.assertEqual({'0': 'az1', '1': 'az1'}, shown['zones_map'])
            self.assertEqual({'0': 'ok', '1': 'failed'}, {
                name: member['health']
                for name, member in shown['member_details'].items()})
            self.update(group(2, ['az1', 'az2'], make()))
            self.assertPlaced('0:az1 1:az1')
            self.assertEqual([], self.destroyed())

    def test_member_whose_replacement_failed_leaves_first(self):
        self.create(group(3, ['az1'], server(user_data='old')))
        self.update(group(3, ['az1'], server(
            image=['broken', 'linux', 'linux'],
            user_data=['new', 'old', 'old'])), expect='UPDATE_FAILED')
        self.update(group(2, ['az1'], server(user_data='old')))
        self.assertPlaced('1:az1 2:az1')

    def test_stack_check_does_not_make_a_failed_move_count(self):
        self.create(group(2, ['az1'], node()))
        self.cloud.set_zone('az2', 'full')
        self.update(group(2, ['az1', 'az2'], node(), rebalance='even'),
                    expect='UPDATE_FAILED')
        self.heat.actions.check(self.stack.path)
        stacks.wait_until(lambda: self.stack.show().stack_status in (
            'CHECK_COMPLETE', 'CHECK_FAILED'))
        self.assertEqual({'0': 'az1', '1': 'az1'},
                         self.stack.outputs()['zones'])

    def test_failed_move_rolls_back_and_can_be_repeated(self):
        self.create(group(2, ['az1']))
        self.cloud.set_zone('az2', 'full')
        move = group(2, ['az1', 'az2'], rebalance='even')
        self.update(move, disable_rollback=False, expect='ROLLBACK_COMPLETE')
        self.assertPlaced('0:az1 1:az1')
        self.assertEqual([], self.destroyed())
        self.cloud.reset_zones()
        self.update(move)
        self.assertPlaced('0:az1 1:az2')

    def test_member_whose_removal_never_ran_is_still_a_member(self):
        # The members must go slowly enough for the cancel to catch it.
        self.use(self.enterContext(process.Sandbox(
            options={'zoned_group': {'fast_updates': False}})))
        self.create(group(5, ['az1']))
        self.update(group(0, ['az1']), expect=None)
        stacks.wait_until(self.destroyed)
        self.heat.actions.cancel_without_rollback(self.stack.path)
        self.stack.wait('UPDATE_FAILED')
        self.update(group(5, ['az2']))
        self.assertLess(len(self.destroyed()), 5)
        self.assertEqual(self.destroyed(), sorted(
            name for name, s in self.servers().items() if s.zone == 'az2'))


class InterruptionTest(RolloutTest):

    def start_rollout(self, make=server):
        """Roll three members, and return while the second is being built."""
        self.create(group(3, member=make(), policy=rolling()))
        self.before = self.ids()
        slow = {'boot_seconds': 5}
        self.rollout = group(
            3, member=make(user_data='new', metadata=[BRISK, slow, BRISK]),
            indexed_properties=['metadata'], policy=rolling())
        self.update(self.rollout, expect=None)
        self.wait_for_servers(5)

    def assertEachReplacedOnce(self):
        self.assertPlaced('0:az1 1:az2 2:az3')
        self.assertEqual(['new'] * 3, self.user_data())
        self.assertEqual(['0', '1', '2'], self.destroyed())

    def test_cancel_without_rollback(self):
        for make in server, node:
            self.start_rollout(make)
            self.heat.actions.cancel_without_rollback(self.stack.path)
            self.stack.wait('UPDATE_FAILED')
            self.update(self.rollout)
            self.assertEachReplacedOnce()

    def test_update_outlasts_the_late_effect_of_an_earlier_cancel(self):
        self.start_rollout(node)
        self.heat.actions.cancel_without_rollback(self.stack.path)
        self.stack.wait('UPDATE_FAILED')
        inside = self.stack.nested('group', '1')
        stacks.wait_until(lambda: inside.show().status == 'FAILED')
        self.update(group(3, policy=rolling(), member=node(
            user_data='newer', metadata=[BRISK, {'boot_seconds': 5}, BRISK]),
            indexed_properties=['metadata']), expect=None)
        stacks.wait_until(lambda: inside.show().status == 'IN_PROGRESS')
        self.heat.actions.cancel_without_rollback(inside.path)
        self.stack.wait('UPDATE_COMPLETE')
        self.assertEvent('Going on after the late effect')
        self.assertEqual(['newer'] * 3, self.user_data())

    def test_cancel_with_rollback_keeps_the_server_being_replaced(self):
        self.start_rollout()
        self.heat.actions.cancel_update(self.stack.path)
        self.stack.wait_for_action('ROLLBACK')
        self.assertEqual([None] * 3, self.user_data())
        for name in '0', '1':
            self.assertEqual(self.before[name], self.ids()[name])

    def test_second_update_overtakes_the_first(self):
        for make in server, node:
            self.start_rollout(make)
            self.update(self.rollout)
            self.assertEachReplacedOnce()
            members = self.stack.nested('group')
            self.assertEqual(1, members.events(members.name).count(
                'Stack UPDATE cancelled'))

    def test_engine_is_killed_and_restarted(self):
        for make in server, node:
            self.start_rollout(make)
            self.restart_engine()
            self.update(self.rollout)
            self.assertEachReplacedOnce()
            self.stack.delete()
            self.assertPlaced('')

    def test_killed_engine_leaves_finished_work_finished(self):
        slow = {'metadata': {'boot_seconds': 2}}
        for make in server, node:
            self.create(group(3, ['az1', 'az3'], make()))
            self.update(group(3, member=make(), rebalance='even'))
            before = self.ids()
            in_place = group(3, ['az1', 'az2'], make(**slow))
            self.update(in_place, expect=None)
            stacks.wait_until(
                lambda: all(map(self.cloud.updates, self.ids().values())))
            self.restart_engine()
            self.update(in_place)
            self.assertPlaced('0:az1 1:az3 2:az2')
            self.assertEqual(before, self.ids())

    def test_cancel_during_a_pause_stops_the_batches_to_come(self):
        self.create(group(3))
        self.update(group(3, member=server(user_data='new'),
                          policy=rolling(pause_time=60)), expect=None)
        stacks.wait_until(self.destroyed)
        self.stack.nested('group').wait('UPDATE_COMPLETE')
        self.heat.actions.cancel_without_rollback(self.stack.path)
        stacks.wait_until(lambda: 'Stopped, because' in self.stack.resources()[
            'group'].resource_status_reason, 30)
        self.assertEqual(['2'], self.destroyed())

    def test_members_cut_short_while_being_checked_still_wait_their_turn(self):
        def files(wait):
            member = json.loads(base.NODE_FILES['node.yaml'])
            member['resources']['wait'] = {
                'type': 'OS::Heat::TestResource',
                'properties': {'value': wait, 'action_wait_secs': {
                    'update': int(wait)}}}
            return {'node.yaml': json.dumps(member)}

        self.create(group(3, member=node()), files=files('0'))
        self.update(group(3, member=node()), files=files('6'), expect=None)
        members = self.stack.nested('group')
        stacks.wait_until(lambda: {'UPDATE_IN_PROGRESS'} == {
            r.resource_status for r in members.resources().values()})
        self.heat.actions.cancel_without_rollback(self.stack.path)
        self.stack.wait('UPDATE_FAILED')
        since = self.built()
        self.update(group(3, member=node(user_data='new', metadata=BRISK),
                          policy=rolling()), files=files('6'))
        self.assertEqual(2, self.fewest_in_service(since))
