"""Input as people type it works like clean input, or its fault is named."""

import json

from tests.functional import base, shared
from tests.functional.base import attribute, group, server

QUOTE_IT = 'Quote names such as "no"'


def with_list(template, default):
    """Give a template a comma_delimited_list parameter called "list"."""
    return {**template, 'parameters': {
        'list': {'type': 'comma_delimited_list', 'default': default}}}


def unquoted(template):
    """Return a template as YAML text in which "no" is not quoted."""
    return '---\n' + json.dumps(template).replace('"no"', 'no')


class TypingTest(base.SandboxTest):

    def flavors(self):
        return [s.properties['flavor']
                for _, s in sorted(self.servers().items())]

    def test_removal_list_as_text(self):
        self.create(group(3))
        self.update(group(1, remove='0, 1'))
        self.assertPlaced('2:az3')

    def test_zone_count_with_a_decimal_point(self):
        self.create(group(None, ['az1'],
                          zone_settings={'az1': {'count': 2.0}}))
        self.assertPlaced('0:az1 1:az1')
        self.assertRefused('az1.count must be a whole number', self.update,
                           group(3, zone_settings={'az1': {'count': 2.5}}))

    def test_padded_name_in_an_attribute(self):
        self.create(group(2, index_width=2, outputs={
            'zone': attribute('zones_map', '01'),
            'id': attribute('refs_map', '01'),
            'name': attribute('resource.01.name')}))
        outputs = self.stack.outputs()
        self.assertEqual(['az2', self.ids()['01'], '01'],
                         [outputs[key] for key in ('zone', 'id', 'name')])

    def test_settings_under_other_capitals(self):
        self.assertRefused(
            'zone_settings.AZ1 matches no listed zone. Did you mean "az1"?',
            self.create, group(3, zone_settings={'AZ1': {'count': 2}}))

    def test_settings_under_an_unquoted_no(self):
        self.assertRefused(QUOTE_IT, self.create, unquoted(
            group(2, zone_settings={'no': {'count': 2}})))

    def test_unquoted_no_in_a_parameters_default(self):
        self.assertRefused(QUOTE_IT, self.create, unquoted(
            with_list(group(2, {'get_param': 'list'}), ['se', 'no'])))

    def test_comma_delimited_entries_are_trimmed_by_updates_and_signals(self):
        self.create(with_list(group(
            3, member=server(flavor={'get_param': 'list'}), max_size=6,
            beside=shared.scaling_policy(3)), 'a, b,'))
        self.assertEqual(['a', 'b', 'a'], self.flavors())
        self.assertEqual('Scaled from 3 to 6 members',
                         shared.scale(self.stack))
        self.assertEqual(['a', 'b'] * 3, self.flavors())

    def test_list_parameter_that_an_update_brings_is_trimmed(self):
        self.create(group(0))
        self.update(with_list(
            group(3, member=server(flavor={'get_param': 'list'})), 'a, b,'))
        self.assertEqual(['a', 'b', 'a'], self.flavors())

    def test_entry_left_blank_says_who_leaves(self):
        member = server(name={'get_param': 'list'})
        self.create(with_list(group(3, member=member), 'a, b, c'))
        self.update(with_list(group(2, member=member), 'a, , c'))
        self.assertEqual(['b'], self.destroyed())
        self.assertPlaced('a:az1 c:az3')

    def test_literal_entries_stay_and_nobody_changes_only_to_be_trimmed(self):
        self.create(group(2, member=server(flavor=['a', ' b'])))
        self.update(with_list(
            group(4, member=server(flavor={'get_param': 'list'})), 'a, b'))
        self.assertEqual(['a', ' b', 'a', 'b'], self.flavors())
