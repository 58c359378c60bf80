import hypothesis
from hypothesis import strategies as st
import testscenarios

from tests.unit import base
from tests.unit.base import case
from tests.unit.group import Group, leavers, typed
from tests.unit.histories import SEEDED, ZONE_LISTS

SHIFT = 'Keep null or DELETED in place of a removed entry'


class PerMemberListTest(testscenarios.WithScenarios, base.PlanningTest):
    """Each letter is an entry. The count goes from one size to the other."""

    remove = ()
    held = None
    scenarios = [
        case('last_dropped',
             old='xyz', new='xy', sizes=(3, 2), held={0: 'x', 1: 'y'}),
        case('middle_dropped', old='xyz', new='xz', sizes=(3, 2)),
        case('middle_dropped_and_named',
             old='xyz', new='xz', sizes=(3, 2), remove=[1]),
        case('null_placeholder',
             old='xyz', new=['x', None, 'z'], sizes=(3, 2),
             held={0: 'x', 2: 'z'}),
        case('deleted_placeholder',
             old='xyz', new=['DELETED', 'y', 'z'], sizes=(3, 2),
             held={1: 'y', 2: 'z'}),
        case('appended',
             old='xy', new='xyz', sizes=(2, 3), held=dict(enumerate('xyz'))),
        case('inserted', old='xy', new='wxy', sizes=(2, 3)),
        case('cycle_shortened', old='xyz', new='xy', sizes=(4, 4)),
        case('cycle_lengthened', old='xy', new='xyz', sizes=(4, 4)),
        case('cycle_written_out',
             old='xy', new='xyxyz', sizes=(4, 5),
             held=dict(enumerate('xyxyz'))),
        case('single_entry',
             old='xy', new='y', sizes=(2, 2), held={0: 'y', 1: 'y'}),
        case('new_value_in_own_position',
             old='xy', new='xwz', sizes=(2, 3), held=dict(enumerate('xwz'))),
        case('swapped_at_the_same_length',
             old='xy', new='yx', sizes=(2, 2), held={0: 'y', 1: 'x'}),
    ]

    def test_outcome(self):
        group = Group(count=self.sizes[0], availability_zones=['a', 'b'],
                      member={'ip': list(self.old)})
        edit = {'count': self.sizes[1], 'remove': self.remove,
                'member': {'ip': list(self.new)}}
        if self.held is None:
            self.assertRefused(SHIFT, group.plan, **edit)
        else:
            self.assertEqual(self.held, group.update(**edit).held('ip'))


class TrimmingTest(testscenarios.WithScenarios, base.PlanningTest):

    scenarios = [
        case('typed', old=None, new=typed('a, b,'), held=['a', 'b', 'a']),
        case('literal', old=None, new=['a', ' b'], held=['a', ' b', 'a']),
        case('live_member_keeps_its_space',
             old=['a', ' b'], new=typed('a, b'), held=['a', ' b', 'a']),
        case('live_member_keeps_its_blank',
             old=['a', ' b', ''], new=typed('a, b,'), held=['a', ' b', '']),
        case('real_edit_is_trimmed',
             old=['a', ' b'], new=typed('a, c'), held=['a', 'c', 'a']),
    ]

    def test_entries_last_through_updates(self):
        group = Group(count=3, member={'flavor': self.old or self.new})
        for _ in range(2):
            group.update(member={'flavor': self.new})
            self.assertEqual(self.held, group.values('flavor'))


class EntryHolderStaysTest(testscenarios.WithScenarios, base.PlanningTest):
    """Member 0 cannot leave with its entry, so both members would be lost."""

    scenarios = testscenarios.multiply_scenarios(
        [case('protected', edit={'protected_members': [0]}),
         case('read_by_name', edit={'read_by_name': [0]})],
        [case('dropped', new=['y']),
         case('placeholder', new=[None, 'y'])])

    def test_nobody_leaves_in_its_place(self):
        group = Group(count=2, member={'ip': ['x', 'y']})
        self.assertRefused('entry of member 0', group.plan, count=1,
                           member={'ip': self.new}, **self.edit)


class LaterEntryTest(testscenarios.WithScenarios, base.PlanningTest):

    scenarios = [case('per_member', key='ip'),
                 case('passed_whole', key='networks')]

    def test_member_of_a_new_zone_leaves_with_its_entry(self):
        group = Group(count=4, availability_zones=['a', 'b'],
                      member={self.key: list('ABCD')})
        group.update(count=5, availability_zones=['a', 'b', 'c'],
                     member={self.key: list('ABCDE')})
        group.update(count=4, member={self.key: list('ABCD')})
        self.assertEqual([0, 1, 2, 3], group.names)


class ZoneListTest(base.PlanningTest):

    def test_member_leaves_with_its_entry_in_a_zones_list(self):
        def ips(*entries):
            return {'a': {'properties': {'ip': list(entries)}}}

        group = Group(count=4, availability_zones=['a', 'b'],
                      zone_settings=ips('x', 'y'))
        group.update(count=3, zone_settings=ips('x'))
        self.assertEqual({0: 'x', 1: None, 3: None}, group.held('ip'))


class WholeListTest(base.PlanningTest):

    def test_protected_member_cannot_lose_its_entry(self):
        group = Group(count=2, member={'networks': ['p', 'q']})
        self.assertRefused('loses that of member 1', group.plan, count=1,
                           member={'networks': ['p']}, protected_members=[1])

    def test_map_by_name_at_depth(self):
        group = Group(count=2, member={'metadata': {'m': {'0': 1, '1': 2}}})
        group.update(count=1, member={'metadata': {'m': {'1': 2}}})
        self.assertEqual([1], group.names)


class ListPropertyTest(base.PlanningTest):

    @SEEDED
    @hypothesis.given(st.integers(2, 8), ZONE_LISTS, ZONE_LISTS, st.data(),
                      st.sampled_from(['ip', 'networks']), st.booleans())
    def test_members_leave_with_their_entries(self, count, zones, later_zones,
                                              data, key, placeholders):
        entries = [f'e{name}' for name in range(count)]
        group = Group(count=count, availability_zones=zones,
                      member={key: entries})
        if key == 'ip' and not placeholders:
            # Any other entry would shift those after it.
            gone = set(range(data.draw(st.integers(1, count - 1)), count))
        else:
            gone = data.draw(st.sets(st.integers(0, count - 1), min_size=1,
                                     max_size=count - 1))
        left = [None if name in gone else entry
                for name, entry in enumerate(entries)
                if placeholders or name not in gone]
        plan = group.plan(count=count - len(gone), member={key: left},
                          availability_zones=later_zones)
        self.assertEqual(gone, set(leavers(plan)))

    @SEEDED
    @hypothesis.given(st.integers(1, 6), st.integers(0, 2),
                      *[st.text('uvwxyz', min_size=1, max_size=6)] * 2)
    def test_new_length_is_refused_only_if_it_shifts_an_entry(
            self, count, growth, old, new):
        group = Group(count=count, member={'ip': list(old)})
        edit = {'count': count + growth, 'member': {'ip': list(new)}}
        shifted = [name for name in range(count)
                   if new[name % len(new)] != old[name % len(old)]
                   and (name >= len(new) or new[name] in old)]
        if shifted and len(new) not in (1, len(old)):
            self.assertRefused(f'member {shifted[0]} another', group.plan,
                               **edit)
        else:
            self.assertEqual(list((new * 8)[:count + growth]),
                             group.update(**edit).values('ip'))

    @SEEDED
    @hypothesis.given(st.integers(2, 8), ZONE_LISTS, st.data())
    def test_shrinking_never_hands_an_entry_to_another_member(
            self, count, zones, data):
        entries = [f'e{name}' for name in range(count)]
        group = Group(count=count, availability_zones=zones,
                      member={'ip': entries})
        kept = sorted(data.draw(st.sets(st.integers(0, count - 1), min_size=1,
                                        max_size=count - 1)))
        left = [entries[name] for name in kept]
        edit = {'count': len(kept), 'member': {'ip': left}}
        if all(left[name % len(left)] == entries[name] for name in kept):
            self.assertEqual(dict(zip(kept, left)),
                             group.update(**edit).held('ip'))
        else:
            self.assertRefused(SHIFT, group.plan, **edit)
