"""Edits to a member's files and environment roll as a property's do."""

import json

from tests.functional import base
from tests.functional.base import group, node, rolling, server
from tests.functional.releases import ReleaseTest, release

SECRET = 'hunter2'
NAME = {'name': {'type': 'string'}}


def layered(top='a', below='a', script='a', default='a', alias='a',
            directory='file:///here', count=2, **unreached):
    """Return a stack whose servers' user_data has a letter from each layer."""
    def url(name):
        return f'{directory}/{name}'

    def letter(value):
        return base.template({}, {'letter': value})

    signed = url(f'boot.sh?signature={SECRET}')
    passed = {'name': {'get_param': 'name'}, 'top': top}
    text = {'list_join': ['', [
        {'get_param': 'top'}, below, {'get_file': signed},
        {'get_param': 'tier'}, {'get_attr': ['aliased', 'letter']}]]}
    templates = {
        'node.yaml': base.template(
            {'below': {'type': url('below.yaml'), 'properties': passed}},
            parameters={**NAME, 'availability_zone': {'type': 'string'}}),
        'below.yaml': base.template(
            {'aliased': {'type': 'My::Letter'},
             'server': server(name={'get_param': 'name'}, user_data=text)},
            parameters={**NAME, 'top': {'type': 'string'},
                        'tier': {'type': 'string'}}),
        'a.yaml': letter('a'), 'b.yaml': letter('b')}
    return {
        'template': group(count, member={**node(), 'type': url('node.yaml')},
                          policy=rolling()),
        'files': {signed: script,
                  url('notes.txt'): unreached.get('notes', ''),
                  **{url(name): json.dumps(body)
                     for name, body in templates.items()}},
        'environment': {
            'parameter_defaults': {'tier': default,
                                   'other': unreached.get('other', '')},
            'resource_registry': {
                'My::Letter': url(f'{alias}.yaml'),
                'My::Unused': url(unreached.get('unused', 'a.yaml'))}}}


class EditTest(ReleaseTest):

    def test_an_edit_to_any_layer_rolls(self):
        self.create(**layered())
        edits = {}
        for layer, label in (
                ('top', 'node.yaml'), ('below', 'below.yaml'),
                ('script', 'boot.sh'), ('default', 'parameter_defaults.tier'),
                ('alias', 'b.yaml')):
            edits[layer] = 'b'
            replaced_first = self.ids()['1']
            self.update(**layered(**edits))
            text = ('b' * len(edits)).ljust(5, 'a')
            self.assertRuns(f'0:{text} 1:{text}')
            self.assertEvent(
                f'Batch 2 of 2: update member 0 in az1 ({label} changed)')
            gone = {s.id: s.deleted for s in self.cloud.history(self.stack.id)}
            self.assertLess(gone[replaced_first], self.servers()['0'].created)

    def test_waiting_member_is_rebuilt_with_every_old_layer(self):
        self.create(**layered())
        edited = layered(*'bbbbb', directory='file:///there')
        edited['template']['resources']['group']['update_policy'] = rolling(
            max_updated=1)
        self.update(**edited)
        self.stack.nested('group').mark_unhealthy('0')
        self.update(**edited)
        self.assertRuns('0:aaaaa 1:bbbbb')
        self.assertEqual(['0', '1'], self.destroyed())

    def test_what_no_member_reaches_changes_nobody(self):
        self.create(**layered(count=1))
        for edit in ({'directory': 'file:///there'},
                     {'notes': 'new', 'other': 'new', 'unused': 'b.yaml'}):
            self.assertEqual({}, self.foreseen(**layered(count=1, **edit)))
            self.assertChangesNobody(**layered(count=1, **edit))

    def test_stops_at_the_first_failure_and_goes_on_from_there(self):
        nodes = group(3, member=node(), policy=rolling())
        self.create(nodes, files=release('old'))
        before = self.ids()
        self.update(nodes, files=release('new', image='broken'),
                    expect='UPDATE_FAILED')
        self.assertEqual(['2'], [
            s.name for s in self.cloud.history(self.stack.id)[3:]])
        self.update(nodes, files=release('old'))
        self.assertRuns('0:old 1:old 2:old')
        self.assertEqual([before['0'], before['1']],
                         [self.ids()['0'], self.ids()['1']])

    def test_rollback_restores_the_old_file_in_batches(self):
        nodes = group(2, member=node(), policy=rolling())
        self.create(nodes, files=release('old'))
        self.update(
            group(2, member=node(), policy=rolling(),
                  beside=base.failing_after('group')),
            files=release('new'), disable_rollback=False,
            expect='ROLLBACK_COMPLETE')
        self.assertRuns('0:old 1:old')
        self.assertEvent('Batch 2 of 2: update member 0 in az1 (rollback)')
        self.assertEqual([], self.destroyed('volume'))

    def test_renamed_parameter_rolls_under_cover(self):
        self.create(group(2, member=node(user_data='old')))
        renamed = base.NODE_FILES['node.yaml'].replace(
            '"user_data": {"type"', '"script": {"type"').replace(
            '"get_param": "user_data"', '"get_param": "script"')
        self.update(group(2, member=node(script='new'),
                          policy=rolling(min_in_service=2)),
                    files={'node.yaml': renamed})
        self.assertRuns('0:new 1:new')
        self.assertEqual(['2', '1', '0'], [
            s.name for s in self.cloud.history(self.stack.id)[2:]])

    def test_stock_group_changes_type_with_no_member_touched(self):
        fixed = node(availability_zone='az1')
        self.create(base.stock_group(2, fixed), files=release('old'))
        self.assertChangesNobody(
            group(2, ['az1'], node(), policy=rolling(min_in_service=2)),
            files=release('old'))
        self.update(group(2, ['az1'], node(), policy=rolling(max_updated=1)),
                    files=release('new'))
        self.assertRuns('0:old 1:new')

    def test_reasons_and_state_hold_names_but_no_values(self):
        self.create(group(2, member=node()), files=release('old'))
        edited = {
            'template': group(2, member=node(metadata={'key': SECRET}),
                              policy=rolling(max_updated=1)),
            'files': release(SECRET * 1000)}
        reason = '(metadata, node.yaml changed)'
        self.assertEqual({'1': f'update {reason}'}, self.foreseen(**edited))
        self.update(**edited)
        self.assertEvent(f'member 1 in az2 {reason}')
        self.assertEvent('Leaving member 0 on an older revision (max_updated)')
        stored = self.heat.stacks.template(self.stack.nested('group').path)
        state = stored['outputs']['zoned_group_state']['value']
        self.assertNotIn(SECRET, str([state, self.stack.events('group')]))
        self.assertLess(len(state), 1000)
