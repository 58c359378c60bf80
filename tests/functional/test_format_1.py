"""Stacks that the plugin stored in format 1 open whole after an upgrade."""

import contextlib
import pathlib
import subprocess
import tempfile

from tests.functional import base
from tests.functional.base import attribute, group, node, rolling, server
from tests.functional.test_scaling import POLICIES
from tools import stacks
from tools.sandbox import process

# A commit that wrote format 1.
OLD_COMMIT = 'cbf3be6'

OUTPUTS = {key: attribute(key) for key in (
    'refs_map', 'refs_by_zone', 'member_names', 'current_size',
    'removed_rsrc_list')}


def scalable(count, **properties):
    return group(count, max_size=6, outputs=OUTPUTS, **properties,
                 beside={name: POLICIES[name] for name in ('up', 'down')})


def with_lists(count):
    result = scalable(count, member=server(
        flavor=['large', 'small'], user_data={'get_param': 'roles'}))
    result['parameters'] = {'roles': {'type': 'comma_delimited_list',
                                      'default': 'db, web ,cache,queue'}}
    return result


def rollout(image):
    return scalable(3, member=server(user_data='new', image=image),
                    policy=rolling(min_in_service=3))


class Format1Test(base.SandboxTest):
    """Each story is a generator, which yields while the plugin is upgraded."""

    def setUp(self):
        # The shared sandbox has the new plugin from the start.
        super(base.SandboxTest, self).setUp()
        exits = contextlib.ExitStack()
        self.addCleanup(exits.close)
        directory = pathlib.Path(
            exits.enter_context(tempfile.TemporaryDirectory()))
        archive = subprocess.check_output(
            ['git', 'archive', OLD_COMMIT, 'heat_zonegroup'],
            cwd=process.REPOSITORY)
        subprocess.run(['tar', '-x'], input=archive, cwd=directory, check=True)
        (directory / 'plugins').mkdir()
        self.plugin = directory / 'plugins/heat_zonegroup'
        self.plugin.symlink_to(directory / 'heat_zonegroup')
        self.use(exits.enter_context(
            process.Sandbox(plugin_dirs=[self.plugin.parent])))

    def upgrade(self):
        self.sandbox.kill()
        self.plugin.unlink()
        self.plugin.symlink_to(process.REPOSITORY / 'heat_zonegroup')
        self.sandbox.start()

    def test_stacks_go_on_where_they_were(self):
        stored = []
        for story in (self.gaps_and_removal_entries(), self.template_members(),
                      self.per_member_lists(), self.signalled_size(),
                      self.failed_rollout(), self.member_file(),
                      self.servers_without_a_zone()):
            next(story)
            stored.append((story, self.stack, self.shown()))
        self.upgrade()
        for story, self.stack, shown in stored:
            self.assertEqual(shown, self.shown(), story.__name__)
            self.assertRaises(StopIteration, next, story)

    def shown(self):
        """Return the group's attributes, which unlike outputs are not kept."""
        attributes = self.heat.resources.get(
            self.stack.path, 'group', with_attr=list(OUTPUTS)).attributes
        return {key: attributes[key] for key in ('zones_map', *OUTPUTS)}

    def ledger(self):
        return [(thing, self.cloud.updates(thing.id))
                for kind in ('server', 'volume')
                for thing in self.cloud.history(self.stack.id, kind)]

    def assertChangesNothing(self, template):
        before = self.ledger(), self.stack.outputs()
        self.update(template)
        self.assertEqual(before, (self.ledger(), self.stack.outputs()))

    def scale(self, policy):
        signals = len(self.stack.events(policy))
        self.stack.signal(policy)
        stacks.wait_until(lambda: len(self.stack.events(policy)) > signals, 60)

    def gaps_and_removal_entries(self):
        self.create(scalable(5))
        entries = ['1', self.ids()['3'], 'matches-nobody']
        self.update(scalable(3, remove=entries))
        yield
        # The unmatched entry is not new, so even the first update may shrink.
        self.update(scalable(2, remove=entries))
        self.assertPlaced('0:az1 2:az3')
        self.assertChangesNothing(scalable(2, remove=entries))
        self.update(scalable(4, remove=entries))
        self.assertPlaced('0:az1 2:az3 4:az2 5:az3')
        self.assertEqual(['1', '3', '4'], self.destroyed())

    def template_members(self):
        self.create(scalable(3, zones=['az1', 'az2'], member=node()))
        self.update(scalable(3, member=node()))
        yield
        self.assertChangesNothing(scalable(3, member=node()))
        self.scale('up')
        self.assertPlaced('0:az1 1:az2 2:az1 3:az3')
        self.update(scalable(2, member=node()))
        self.assertPlaced('0:az1 1:az2')
        for kind in 'server', 'volume':
            self.assertEqual(['2', '3'], self.destroyed(kind))

    def member_file(self):
        def nodes(**settings):
            return scalable(2, member=node(), policy=rolling(**settings))

        self.create(nodes())
        yield
        self.assertChangesNothing(nodes(min_in_service=2))
        self.update(nodes(max_updated=1),
                    files=base.node_files(user_data='new'))
        self.assertEqual(['1'], self.destroyed())

    def per_member_lists(self):
        self.create(with_lists(3))
        yield
        self.assertChangesNothing(with_lists(3))
        before = self.ledger()
        self.scale('up')
        self.update(with_lists(5))
        self.assertEqual(before, self.ledger()[:3])
        self.assertEqual(
            [('large', 'db'), ('small', ' web '), ('large', 'cache'),
             ('small', 'queue'), ('large', 'db')],
            [(s.properties['flavor'], s.properties['user_data'])
             for _, s in sorted(self.servers().items())])
        self.assertEqual([], self.destroyed())

    def signalled_size(self):
        self.create(scalable(2))
        self.scale('up')
        yield
        # A signal comes first, to meet the state as it was stored.
        self.scale('up')
        self.assertChangesNothing(scalable(2))
        self.assertPlaced('0:az1 1:az2 2:az3 3:az1')
        self.scale('down')
        self.assertPlaced('0:az1 1:az2 2:az3')
        self.assertEqual(['3'], self.destroyed())

    def servers_without_a_zone(self):
        self.create(scalable(2, zones=None))
        self.update(scalable(2, rebalance='even'))
        yield
        for _ in range(2):
            self.update(scalable(2, rebalance='even'))
            self.assertPlaced('0: 1:')
        self.update(scalable(2, zones=['az1', 'az2'], rebalance='even'))
        self.assertPlaced('0: 1:az2')
        self.assertEqual(['1'], self.destroyed())

    def failed_rollout(self):
        self.create(scalable(3))
        self.update(rollout(['linux', 'broken', 'linux']),
                    expect='UPDATE_FAILED')
        self.assertIn('3', self.shown()['member_names'])
        rolled, = (s.id for s in self.cloud.existing(self.stack.id)
                   if s.name == '2')
        yield
        self.update(rollout('linux'))
        self.assertPlaced('0:az1 1:az2 2:az3')
        self.assertEqual(rolled, self.ids()['2'])
        self.assertEqual(['0', '1', '2', '3'], self.destroyed())
        self.assertChangesNothing(rollout('linux'))
