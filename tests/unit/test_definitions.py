from heat_zonegroup.planning.spec import values
from tests.unit import base
from tests.unit.group import Group, ask

ABC = ['a', 'b', 'c']


class PerMemberValueTest(base.PlanningTest):

    def test_list_goes_by_name_and_repeats(self):
        group = Group(count=4, start_index=1, member={'flavor': list('xyz')})
        self.assertEqual(list('xyzx'), group.values('flavor'))
        group.update(count=3, remove=[2])
        self.assertEqual(list('xzx'), group.values('flavor'))

    def test_falsy_entries_are_values_and_null_unsets(self):
        entries = [0, False, '', [], {}, None]
        group = Group(count=6, member={'metadata': entries},
                      indexed_properties=['metadata'])
        self.assertEqual(entries, group.values('metadata'))
        self.assertEqual({}, group.definitions[5]['properties'])

    def test_list_for_a_list_property_is_passed_whole(self):
        group = Group(count=2, member={'networks': ['n%index%', 'm']})
        self.assertEqual([['n0', 'm'], ['n1', 'm']], group.values('networks'))

    def test_map_goes_by_name(self):
        group = Group(count=2, member={'ip': {' 1': 'y%index%', '00': 'x'}})
        self.assertEqual(['x', 'y1'], group.values('ip'))

    def test_function_of_the_nested_template_is_not_a_map(self):
        group = Group(member={'name': {'Fn::Select': ['%index%', ['x']]}})
        self.assertEqual([{'Fn::Select': ['0', ['x']]}], group.values('name'))

    def test_zone_list_goes_by_number_within_the_zone(self):
        group = Group(count=4, availability_zones=['a', 'b'],
                      member={'ip': 'any', 'flavor': 'small'},
                      zone_settings={'b': {'properties': {
                          'ip': ['b0', 'b1'], 'flavor': None}}})
        self.assertEqual(['any', 'b0', 'any', 'b1'], group.values('ip'))
        self.assertEqual(['small', None] * 2, group.values('flavor'))

    def test_settings_cannot_be_dropped_from_under_members_left_behind(self):
        group = Group(count=2, availability_zones=['a', 'b'],
                      zone_settings={'b': {'properties': {'flavor': 'big'}}})
        group.properties.update(availability_zones=['a'], zone_settings={})
        self.assertRefused('Member 1 stays in b', group.plan)
        emptied = group.plan(zone_settings={'b': {}})
        self.assertEqual([1], list(emptied.redefined))
        self.assertEqual('aa', group.update(rebalance='evacuate').placed)

    def test_pools_share_a_real_zone(self):
        group = Group(count=2, availability_zones=['big', 'small'],
                      zone_settings={
                          pool: {'properties': {'availability_zone': 'a',
                                                'flavor': '%zone%'}}
                          for pool in ('big', 'small')})
        self.assertEqual(['a', 'a'], group.values('availability_zone'))
        self.assertEqual(['big', 'small'], group.values('flavor'))

    def test_start_index_may_change_if_the_list_shifts_with_it(self):
        group = Group(count=3, member={'name': list('xyz')})
        self.assertRefused('would give member 1 another entry',
                           group.update, start_index=1)
        plan = group.plan(start_index=1, member={'name': list('yzw')})
        self.assertEqual({}, plan.redefined)


class VariableTest(base.PlanningTest):

    def test_index_is_padded(self):
        group = Group(count=2, start_index=9, index_width=2,
                      member={'name': 'db%index%'})
        self.assertEqual(['db09', 'db10'], group.values('name'))

    def test_zone_name_stays_text(self):
        zone = r'%index%\1%zone%'
        group = Group(availability_zones=[zone], member={'name': '%zone%!'})
        self.assertEqual([f'{zone}!'], group.values('name'))
        self.assertEqual([zone], group.values('availability_zone'))

    def test_zone_var_is_left_alone_in_a_group_without_zones(self):
        group = Group(member={'name': '%zone%-%zone_index%'})
        self.assertEqual(['%zone%-%zone_index%'], group.values('name'))

    def test_zone_var_is_refused_for_a_member_of_unknown_zone(self):
        group = Group(member={'name': 'web'})
        self.assertRefused('no zone is known for member 0', group.update,
                           availability_zones=ABC, member={'name': '%zone%'})

    def test_zone_property_may_wrap_the_zone(self):
        group = Group(availability_zones=ABC,
                      member={'availability_zone': '%zone%:host%index%'})
        self.assertEqual(['a:host0'], group.values('availability_zone'))

    def test_blank_zone_of_a_zoneless_member_is_kept(self):
        group = Group(member={'availability_zone': ''})
        plan = group.plan(member={}, availability_zones=ABC)
        self.assertEqual({}, plan.redefined)


class BadRequestTest(base.PlanningTest):

    CASES = (
        ('zones reach no member', {
            'availability_zones': ABC, 'zone_property': 'zone'}),
        ('each say where members go', {
            'availability_zones': ABC, 'member': {'availability_zone': 'a'}}),
        ('each say where members go', {
            'availability_zones': ABC, 'discover_zones': ['*']}),
        ('matches none of the zones that Nova lists (a)', {
            'discover_zones': ['b*'], 'nova_zones': {'a': True}}),
        ('flavor is an empty per-member list', {'member': {'flavor': []}}),
        ('key that is not a member name', {'member': {'ip': {'web': 'x'}}}),
        ('two entries for member 1', {'member': {'ip': {1: 'x', '01': 'y'}}}),
        ('no entry for members 1-2', {'count': 3, 'member': {'ip': {0: 'x'}}}),
        ('Did you mean "networks"?', {'indexed_properties': ['network']}),
        ('Did you mean "domain"?', {'zone_settings': {'a': {'domian': 'x'}}}),
        ('a.count must be a whole number', {
            'zone_settings': {'a': {'count': -1}}}),
        ('zone_settings.a must be a map', {'zone_settings': {'a': 3}}),
        ('blank or repeated', {'zone_settings': {'a': {}, 'a ': {}}}),
        ('add up to 2. Leave count out', {
            'count': 3, 'availability_zones': ['a'],
            'zone_settings': {'a': {'count': 2}}}),
        ('add up to 2. Raise count', {
            'count': 1, 'availability_zones': ABC,
            'zone_settings': {'a': {'count': 2}}}),
        ('the limit is 1000', {'availability_zones': ['a'] * 1001}),
        ('Quote names', {'availability_zones': [False]}),
        ('must all differ', {'zone_var': '%index%'}),
        ('below start_index 1', {
            'start_index': 1, 'member': {'availability_zone': {0: 'a'}}}),
        ('outside the bounds', {'count': 5, 'max_size': 4}),
        ('must be at least min_size', {'min_size': 5, 'max_size': 4}),
        ('fixed by a zone map', {
            'max_size': 4, 'member': {'availability_zone': {0: 'a'}}}),
        ('a count for every zone', {
            'max_size': 4, 'availability_zones': ['a'],
            'zone_settings': {'a': {'count': 2}}}),
        ('member 2, which growing to max_size 3 would add', {
            'max_size': 3, 'member': {'ip': {0: 'x', 1: 'y'}}}),
    )

    def test_each_names_its_cause(self):
        for words, properties in self.CASES:
            self.assertRefused(words, Group, **properties)

    def test_settings_for_an_unlisted_zone_are_allowed(self):
        group = Group(count=2, availability_zones=['a'],
                      zone_settings={'x': {'count': 5}})
        self.assertEqual('aa', group.placed)

    def test_placeholder_type_skips_the_member_checks(self):
        asked = ask(member={'flavor': []}, availability_zones=ABC,
                    indexed_properties=['any'],
                    member_schema=values.MemberSchema(checked=False))
        self.assertEqual(tuple(ABC), asked.zones.listed)
