"""Drive random histories, and check the promises after every update."""

import collections
import itertools

import hypothesis
from hypothesis import strategies as st
import testtools

from heat_zonegroup.planning import change, model, rollout, state
from tests.unit.group import Group, ask

SEEDED = hypothesis.settings(max_examples=300, deadline=None, database=None,
                             derandomize=True,
                             suppress_health_check=list(hypothesis.HealthCheck))

ZONE = st.sampled_from('abcde')
ZONE_LISTS = st.lists(ZONE, min_size=1, max_size=6)
NAMES = st.lists(st.integers(0, 12), max_size=3)
DOMAINS = st.dictionaries(ZONE, st.fixed_dictionaries(
    {'domain': st.lists(st.sampled_from('xy'), max_size=2)}))
SETTINGS = st.dictionaries(ZONE, st.fixed_dictionaries({}, optional={
    'domain': st.lists(st.sampled_from('xy'), max_size=2),
    'count': st.integers(0, 3),
    'properties': st.just({'ip': ['x', 'y']})}), max_size=3)
POLICIES = st.builds(rollout.Policy, st.integers(1, 4), st.integers(0, 12),
                     st.just(0), st.booleans())

RESIZES = {
    'count': st.integers(0, 12),
    'availability_zones': ZONE_LISTS,
    'remove': NAMES,
    'removal_policies_mode': st.sampled_from(['append', 'update']),
    'scale_down_order': st.sampled_from(['highest_index', 'oldest']),
}
DAY_TWO = {
    **RESIZES,
    'zone_settings': SETTINGS,
    'protected_members': NAMES,
    'rebalance': st.sampled_from(['none', 'evacuate', 'even']),
    'min_zones': st.integers(0, 2),
    'member': st.fixed_dictionaries({'image': st.sampled_from('pq')}),
}


def histories(edits):
    failures = st.dictionaries(st.integers(0, 12),
                               st.sampled_from(model.Health), max_size=2)
    return st.lists(st.tuples(st.fixed_dictionaries({}, optional=edits),
                              failures), min_size=1, max_size=8)


def updates(history):
    """Yield (group, plan) for each update that is not refused."""
    group = Group(count=5, availability_zones=list('abc'))
    for edit, failures in history:
        for name in failures.keys() & group.names:
            group.set_health(failures[name], name)
        try:
            plan = group.plan(**edit)
        except model.PlanError:
            continue
        group.properties.update(edit)
        yield group, plan
        group.apply(plan)


def moved(plan):
    return {m.name for m in plan.arrivals() if m.name in plan.current.members}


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
                     in (model.Health.UNBUILT, model.Health.UNHEALTHY)}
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
            again = change.decide(plan.asked,
                                  stored.layout._replace(members=shuffled),
                                  plan.current_definitions)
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
                self.assertIn(plan.current.members[name].health,
                              (model.Health.UNBUILT, model.Health.UNHEALTHY))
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
            asked = ask(**group.properties).after_failure_in(frozenset(failed))
            try:
                retry = change.decide(asked, group.layout, group.definitions)
            except model.PlanError:
                continue
            for member in retry.arrivals():
                self.assertIn(member.name, group.names[::2])
                self.assertNotIn(member.zone, failed)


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
            for step, stage in zip(steps, plan.stages(steps)):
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
                sorted(m[:-1] for m in target.values()),
                sorted(m[:-1] for m in stage.layout.members.values()))
