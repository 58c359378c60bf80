"""The steps of docs/converting.md, and the way back, lose nothing."""

import json

from tests.functional import base, shared
from tests.functional.base import group, node, server, stock_group
from tests.functional.test_moves import zoned_volume_files
from tools import stacks

LOOKUP = {'get_param': ['zones', {'get_param': 'name'}]}
LOSES_ITS_ZONE = 'The server 0/server would be replaced, and lose the zone'


def without_parameter(zones=None, zoned=()):
    """Return a member file in which some resources look their zone up."""
    member = json.loads(base.NODE_FILES['node.yaml'])
    del member['parameters']['availability_zone']
    del member['resources']['server']['properties']['availability_zone']
    member['parameters']['zones'] = {
        'type': 'json', 'default': dict(enumerate(zones or ()))}
    for name in zoned:
        member['resources'][name]['properties']['availability_zone'] = LOOKUP
    return {'node.yaml': json.dumps(member)}


class ConvertingTest(base.SandboxTest):

    def convert(self, files):
        self.create(stock_group(2, node()), files=files)
        self.update(group(2, None, node()), files=files)

    def assertNothingLost(self):
        self.assertEqual([], self.destroyed() + self.destroyed('volume'))

    def test_template_gains_and_loses_a_zone_parameter(self):
        self.convert(without_parameter())
        change = group(3, member=node())
        self.assertEqual([], self.stack.dry_run(
            change, files=zoned_volume_files())['replaced'])
        self.update(change, files=zoned_volume_files())
        self.assertPlaced('0: 1: 2:az3')
        self.update(group(2, None, node(), remove=[2]),
                    files=without_parameter())
        self.assertEqual(['2'], self.destroyed())
        self.assertEqual(['2'], self.destroyed('volume'))

    def test_required_zone_parameter_is_given_a_blank(self):
        member = json.loads(zoned_volume_files()['node.yaml'])
        del member['parameters']['availability_zone']['default']
        self.convert(without_parameter())
        for count in 2, 3:
            self.update(group(count, member=node()),
                        files={'node.yaml': json.dumps(member)})
        self.assertPlaced('0: 1: 2:az3')
        self.assertNothingLost()
        self.update(group(2, None, node(), remove=[2]),
                    files=without_parameter())
        self.assertEqual(['2'], self.destroyed())

    def test_parameter_takes_over_from_a_lookup(self):
        self.convert(without_parameter(['az2', 'az3'], ['server', 'volume']))
        self.cloud.set_standing_zone(self.ids()['0'], 'az4')
        self.update(group(3, member=node()), files=zoned_volume_files())
        self.assertPlaced('0:az2 1:az3 2:az1')
        self.assertNothingLost()

    def test_lookup_that_goes_through_an_attribute(self):
        member = json.loads(without_parameter(['az2', 'az3'])['node.yaml'])
        for resource in member['resources'].values():
            resource['properties']['availability_zone'] = {
                'get_attr': ['zone', 'value']}
        member['resources']['zone'] = {'type': 'OS::Heat::Value',
                                       'properties': {'value': LOOKUP}}
        self.convert({'node.yaml': json.dumps(member)})
        self.assertRefused('0/server would be replaced', self.update,
                           group(2, None, node()), files=zoned_volume_files())
        self.update(group(2, member=node()), files=zoned_volume_files())
        self.assertPlaced('0:az2 1:az3')
        self.assertNothingLost()

    def test_zone_that_reaches_the_server_through_an_attribute(self):
        member = json.loads(base.NODE_FILES['node.yaml'])
        member['resources']['zone'] = {
            'type': 'OS::Heat::Value',
            'properties': {'value': {'get_param': 'availability_zone'}}}
        member['resources']['server']['properties']['availability_zone'] = {
            'get_attr': ['zone', 'value']}
        files = {'node.yaml': json.dumps(member)}
        for old, placed in ((files, '0: 1:'), (
                without_parameter(['az2', 'az3'], ['server']), '0:az2 1:az3')):
            self.convert(old)
            self.update(group(2, member=node(image='new')), files=files)
            self.assertPlaced(placed)
            self.assertNothingLost()

    def test_server_does_not_lose_its_zone_to_spare_a_volume(self):
        self.convert(without_parameter(['az2', 'az3'], ['server']))
        self.assertIn('gives resource 0/volume another availability_zone',
                      self.update(group(2, member=node()),
                                  files=zoned_volume_files(),
                                  expect='UPDATE_FAILED'))
        self.update(group(2, member=node()))
        self.assertPlaced('0:az2 1:az3')
        self.assertNothingLost()

    def test_lookup_cannot_go_before_the_zones_are_listed(self):
        self.convert(without_parameter(['az2', 'az3'], ['server']))
        self.assertRefused(LOSES_ITS_ZONE, self.update, group(2, None, node()))

    def test_zone_with_a_host_needs_a_map(self):
        hosts = ['az2:h1', 'az3:h2']
        self.convert(without_parameter(hosts, ['server']))
        self.assertIn(LOSES_ITS_ZONE, self.update(group(2, member=node()),
                                                  expect='UPDATE_FAILED'))
        self.update(group(2, None,
                          node(availability_zone=dict(enumerate(hosts)))))
        self.assertNothingLost()

    def test_text_that_looks_like_the_zone_variable(self):
        member = server(availability_zone='az2', user_data='sed s/%zone%/x/')
        self.create(stock_group(2, member))
        self.assertRefused('Member 0 has %zone% as plain text in user_data',
                           self.update, group(2, None, member))
        self.update(group(2, None, member, zone_var='%az%'))
        self.assertNothingLost()

    def test_text_that_looks_like_the_zone_index(self):
        member = server(availability_zone='az2', user_data='%zone_index%')
        self.create(stock_group(1, member))
        self.assertRefused('has %zone_index% as plain text', self.update,
                           group(1, None, member))

    def test_given_zone_may_be_the_default_of_the_parameter(self):
        defaults = {'parameter_defaults': {'availability_zone': 'az2'}}
        self.create(stock_group(1, node()), environment=defaults)
        self.update(group(2, member=node(), outputs={
            'given': base.attribute('given_zones')}), environment=defaults)
        self.assertEqual({'0': 'az2', '1': 'az3'},
                         self.stack.outputs()['given'])

    def test_way_back_gives_no_zone_to_a_server_that_had_none(self):
        example = shared.example('back_to_stock')
        resources = example['template']['resources']
        lookup = resources['web']['properties']['resource_def']['properties'][
            'availability_zone']
        for make in server, node:
            self.create(stock_group(1, make()), files=zoned_volume_files())
            self.update(group(2, member=make(), outputs={
                'given': base.attribute('given_zones')}),
                files=zoned_volume_files())
            given = self.stack.outputs()['given']
            self.assertEqual({'0': '', '1': 'az2'}, given)
            back = stock_group(2, make(availability_zone=lookup))
            back['parameters'] = {'zones_map': {'type': 'json',
                                                'default': given}}
            self.update(back, files=zoned_volume_files())
            self.assertEqual(stacks.STOCK_GROUP,
                             self.stack.resources()['group'].resource_type)
            self.assertNothingLost()
