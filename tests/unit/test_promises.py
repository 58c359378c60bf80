"""Drive random histories, and check the promises after every update."""

import collections
import itertools

import hypothesis
from hypothesis import strategies as st
import testtools

from heat_zonegroup.planning import model, stages, state
from tests.unit.group import Group, moved, replan, steps_taken
from tests.unit.histories import (
    DAY_TWO,
    DOMAINS,
    POLICIES,
    RESIZES,
    SEEDED,
    ZONE,
    ZONE_LISTS,
    Facts,
    histories,
    updates,
)


def is_balanced(spread, zones, settings, floors=None):
    """Say whether no member could move to a sibling on a lower level."""
    floors = floors or {}
    weights = collections.Counter(zones)
    paths = {zone: (*settings.get(zone, {}).get('domain', ()), zone)
             for zone in weights}
    nodes = collections.defaultdict(list)
    for zone, path in paths.items():
        for depth in range(len(path)):
            nodes[path[:depth + 1]].append(zone)

    def members(node):
        return sum(spread.get(zone, 0) for zone in nodes[node])

    def can_give(node):
        return members(node) > sum(floors.get(z, 0) for z in nodes[node])

    return not any(
        (members(full) - 1) // weights.get(full[-1], 1)
        > members(empty) // weights.get(empty[-1], 1)
        for full, empty in itertools.permutations(nodes, 2)
        if full[:-1] == empty[:-1] and can_give(full))


class PromiseTest(testtools.TestCase):

    @SEEDED
    @hypothesis.given(histories(RESIZES))
    def test_survivors_are_left_alone(self, history):
        for _, plan in updates(history):
            before, target = plan.current.members, plan.target
            freed = {n for n, m in before.items()
                     if m.zone not in plan.asked.zones.listed and m.health
                     in (model.Health.UNBUILT, model.Health.MARKED)}
            self.assertLessEqual(set(plan.redefined), freed)
            eligible = before.keys() - target.retired
            self.assertEqual(min(len(eligible), plan.asked.stated_size()),
                             len(eligible & target.members.keys()))
            self.assertEqual(plan.asked.stated_size(), len(target.members))

    @SEEDED
    @hypothesis.given(ZONE_LISTS, st.integers(0, 20), st.integers(0, 9),
                      st.sampled_from(['none', 'even']))
    def test_fresh_group_is_round_robin(self, zones, count, start, rebalance):
        group = Group(count=count, availability_zones=zones,
                      start_index=start, rebalance=rebalance)
        self.assertEqual({start + i: zones[i % len(zones)]
                          for i in range(count)}, group.zones)

    @SEEDED
    @hypothesis.given(st.lists(ZONE, max_size=10), ZONE_LISTS, DOMAINS)
    def test_growing_and_shrinking_reach_balance_and_keep_it(
            self, placed, zones, domains):
        for sizes in (range(len(placed), 260, 13), range(len(placed), -1, -1)):
            group = Group.of(placed, availability_zones=zones,
                             zone_settings=domains)
            states = [is_balanced(group.update(count=size).spread, zones,
                                  domains) for size in sizes]
            self.assertEqual(sorted(states), states)
            self.assertTrue(states[-1])

    @SEEDED
    @hypothesis.given(histories(RESIZES))
    def test_each_addition_goes_to_an_emptiest_zone(self, history):
        for _, plan in updates(history):
            weights = collections.Counter(plan.asked.zones.listed)
            arrivals = list(plan.arrivals())
            tally = collections.Counter(
                m.zone for m in plan.target.members.values()
                if m not in arrivals)
            for member in arrivals:
                self.assertEqual(min(tally[z] // weights[z] for z in weights),
                                 tally[member.zone] // weights[member.zone])
                tally[member.zone] += 1

    @SEEDED
    @hypothesis.given(histories(DAY_TWO))
    def test_new_members_take_the_lowest_free_names(self, history):
        for _, plan in updates(history):
            new = sorted(plan.target.members.keys() - {*plan.current.members})
            free = [n for n in range(60) if n not in plan.current.members
                    and n not in plan.target.retired]
            self.assertEqual(free[:len(new)], new)

    @SEEDED
    @hypothesis.given(histories(DAY_TWO))
    def test_same_state_gives_the_same_plan(self, history):
        for _, plan in updates(history):
            stored = state.decode(state.encode(state.State(plan.current)))
            shuffled = {
                name: stored.layout.members[name]._replace(health=m.health)
                for name, m in reversed(plan.current.members.items())}
            again = replan(plan, stored.layout._replace(members=shuffled))
            self.assertEqual(state.encode(state.State(plan.target)),
                             state.encode(state.State(again.target)))

    @SEEDED
    @hypothesis.given(histories(DAY_TWO))
    def test_repeating_an_update_changes_nothing(self, history):
        for group, plan in updates(history):
            again = group.apply(plan).plan()
            self.assertEqual({}, again.redefined)
            self.assertEqual(group.names, list(again.target.members))

    @SEEDED
    @hypothesis.given(histories(DAY_TWO))
    def test_rules_hold_together(self, history):
        for _, plan in updates(history):
            asked, members = plan.asked, plan.target.members
            guarded = (asked.protected & plan.current.members.keys()
                       ) - plan.target.retired
            self.assertLessEqual(guarded, members.keys())
            for name in guarded & moved(plan):
                self.assertIs(model.Health.UNBUILT,
                              plan.current.members[name].health)
            spread = collections.Counter(m.zone for m in members.values())
            for zone, count in asked.zones.exact_counts().items():
                self.assertEqual(count, spread[zone])
            self.assertEqual(len(members), len(
                {(m.zone, m.zone_index) for m in members.values()}))

    @SEEDED
    @hypothesis.given(histories(DAY_TWO), st.sets(ZONE, min_size=1))
    def test_failover_touches_no_member_that_came_up(self, history, failed):
        for group, plan in updates(history):
            group.apply(plan).set_health(model.Health.UNBUILT,
                                         *group.names[::2])
            try:
                retry = group.plan_failover(failed)
            except model.PlanError as error:
                facts = Facts(group)
                nowhere_else = facts.listed <= {*failed, *facts.counts}
                self.assertTrue(
                    nowhere_else or failed & facts.counts.keys()
                    or ('min_zones' in str(error)
                        and facts.asked['min_zones'] > 1)
                    or ('would lose' in str(error)
                        and facts.drops_settings_in_use()), error)
                continue
            for member in retry.arrivals():
                self.assertIn(member.name, group.names[::2])
                self.assertNotIn(member.zone, failed)

    @SEEDED
    @hypothesis.given(histories(DAY_TWO), st.integers(0, 14),
                      st.dictionaries(ZONE, st.integers(0, 3), max_size=2))
    def test_signal_moves_nobody_that_was_built(self, history, size, counts):
        for group, plan in updates(history):
            # A discovered zone can bring a count that no update has met.
            changes = {
                'count': None, 'max_size': 30, 'min_zones': 0,
                'protected_members': [], 'zone_settings': {
                    zone: {'count': count} for zone, count in counts.items()},
                'availability_zones': [*plan.asked.zones.listed, 'f']}
            group.apply(plan).set_health(model.Health.MARKED,
                                         *group.names[::3])
            unbuilt = group.names[1::3]
            group.set_health(model.Health.UNBUILT, *unbuilt)
            group.layout = group.layout._replace(protected=frozenset())
            signal = group.plan_signal(size, **changes)
            self.assertLessEqual({*moved(signal), *signal.redefined},
                                 set(unbuilt))
            self.assertEqual(signal.asked.clamp(size),
                             len(signal.target.members))

    @SEEDED
    @hypothesis.given(
        st.dictionaries(ZONE, st.integers(0, 3), min_size=2), st.data(),
        st.booleans(), st.booleans(),
        st.sampled_from(['none', 'evacuate', 'even']))
    def test_unlisting_a_zone_deletes_nobody(self, counts, data, counted,
                                             keep_settings, rebalance):
        def sized(zones):
            if not counted:
                return {'count': sum(counts.values())}
            return {'zone_settings': {z: {'count': counts[z]} for z in zones}}

        group = Group(availability_zones=list(counts), **sized(counts))
        left = data.draw(st.lists(st.sampled_from(list(counts)), min_size=1,
                                  unique=True))
        changes = {'availability_zones': left, 'rebalance': rebalance,
                   **sized(counts if keep_settings else left)}
        names = group.names
        if counted and rebalance != 'none' and group.spread.keys() - {*left}:
            error = self.assertRaises(model.PlanError, group.plan, **changes)
            self.assertIn('No zone can take', str(error))
        else:
            self.assertEqual(names, group.update(**changes).names)
            self.assertEqual(names, group.update().names)

    @SEEDED
    @hypothesis.given(st.permutations('abcd'), st.integers(1, 3),
                      st.permutations('abcd'), st.integers(1, 4),
                      st.sampled_from([model.Health.HEALTHY,
                                       model.Health.FAILED,
                                       model.Health.MARKED]))
    def test_returning_name_goes_to_its_last_zone_among_equals(
            self, zones, laps, reordered, drop, health):
        group = Group(count=4 * laps, availability_zones=zones)
        before = group.zones
        group.set_health(health, *group.names[-drop:])
        group.update(count=4 * laps - drop, availability_zones=reordered)
        self.assertEqual(before, group.update(count=4 * laps).zones)


class FewestMovesTest(testtools.TestCase):

    @SEEDED
    @hypothesis.given(st.lists(ZONE, max_size=8),
                      st.text('abcd', min_size=1, max_size=5).map(list),
                      DOMAINS, st.integers(0, 2), st.sets(st.integers(0, 7)))
    def test_even_matches_brute_force(self, placed, zones, domains, growth,
                                      protected):
        group = Group.of(placed, availability_zones=zones, rebalance='even',
                         zone_settings=domains, protected_members=[*protected])
        plan = group.plan(count=len(placed) + growth)
        floors = collections.Counter(
            zone for name, zone in enumerate(placed) if name in protected)
        stuck = sum(n for zone, n in floors.items() if zone not in zones)

        every_way = itertools.combinations_with_replacement(
            set(zones), len(placed) + growth - stuck)
        spreads = map(collections.Counter, every_way)
        fewest = min(
            sum((group.spread - spread).values()) - stuck for spread in spreads
            if all(spread[zone] >= floors[zone] for zone in zones)
            and is_balanced(spread, zones, domains, floors))
        self.assertEqual(fewest, len(moved(plan)))
        self.assertTrue(is_balanced(group.apply(plan).spread, zones, domains,
                                    floors))


class RolloutTest(testtools.TestCase):

    @SEEDED
    @hypothesis.given(histories(DAY_TWO), POLICIES)
    def test_steps_keep_the_policy_and_reach_the_target(self, history, policy):
        for _, plan in updates(history):
            before, target = plan.current.members, plan.target.members
            floor = min(policy.min_in_service, len(before), len(target))
            serving = {name for name, m in before.items() if m.healthy}
            steps = plan.steps(policy)
            for step, stage in zip(steps, stages.of(plan, steps)):
                touched = {m.name for m in step.members}
                lost = serving & {*touched, *step.removed}
                if lost:
                    self.assertGreaterEqual(len(serving - lost), floor)
                planned = [m for m in step.members if m.name in serving
                           or m.name not in before]
                self.assertLessEqual(len(planned), policy.max_batch_size)
                if policy.zone_by_zone:
                    self.assertLessEqual(len({m.zone for m in planned}), 1)
                for name in set(stage.definitions) - {*target, *before}:
                    self.assertTrue(stage.layout.members[name].temporary)
                serving = (serving - lost) | touched

            self.assertEqual(
                {name: plan.definition(m) for name, m in target.items()},
                stage.definitions)
            self.assertEqual(
                sorted(m[:5] for m in target.values()),
                sorted(m[:5] for m in stage.layout.members.values()))

    @SEEDED
    @hypothesis.given(histories({**DAY_TWO, 'member': st.sampled_from([
        {'ip': '%zone_index%'}, {'ip': '%zone_index%', 'image': 'p'}])}),
        st.none() | POLICIES)
    def test_zone_index_is_free_before_it_is_taken(self, history, policy):
        for _, plan in updates(history, member={'ip': '%zone_index%'}):
            self.assertIndexesAreFree(plan, policy)

    @SEEDED
    @hypothesis.given(ZONE_LISTS, st.sets(st.integers(0, 4), min_size=1),
                      st.sampled_from(model.Health), st.none() | POLICIES)
    def test_successor_waits_for_the_holder_of_its_zone_index(
            self, zones, named, health, policy):
        group = Group(count=5, availability_zones=zones,
                      member={'ip': '%zone_index%'}).set_health(health, *named)
        self.assertIndexesAreFree(group.plan(remove=sorted(named)), policy)

    def assertIndexesAreFree(self, plan, policy):
        holders = {(m.zone, m.zone_index): m.name
                   for m in plan.current.members.values()}
        for step in steps_taken(plan, policy):
            for m in step.members:
                self.assertEqual(m.name, holders.setdefault(
                    (m.zone, m.zone_index), m.name))
            done = {*step.removed, *(m.name for m in step.members)}
            holders = {
                **{k: n for k, n in holders.items() if n not in done},
                **{(m.zone, m.zone_index): m.name for m in step.members}}

    @SEEDED
    @hypothesis.given(ZONE_LISTS, st.integers(1, 8), st.data(), POLICIES,
                      st.sampled_from([{}, {'ip': '%zone_index%'}]))
    def test_min_in_service_covers_named_removals(self, zones, count, data,
                                                  policy, member):
        group = Group(count=count, availability_zones=zones, member=member)
        named = data.draw(st.sets(st.sampled_from(group.names), min_size=1))
        size = data.draw(st.integers(count - len(named), count + 1))
        plan = group.plan(remove=sorted(named), count=size)
        serving = set(group.names)
        for step in steps_taken(plan, policy):
            serving -= set(step.removed)
            self.assertGreaterEqual(len(serving),
                                    min(policy.min_in_service, count, size))
            serving |= {m.name for m in step.members}
        self.assertEqual(set(plan.target.members), serving)
