"""Creating test zones."""

from tests.devstack import base

PHASE = 'stack test-config'


class ZonesTest(base.PluginTest):
    def setUp(self) -> None:
        super().setUp()
        (self.dest / 'aggregates').mkdir()
        self.environment['HEAT_ZONEGROUP_TEST_ZONES'] = 'az1,az2'
        self.set_hosts(h1='nova', h2='nova', h3='nova')

    def set_hosts(self, **zones: str) -> None:
        (self.dest / 'hosts').write_text(
            ''.join(f'{host} {zone}\n' for host, zone in zones.items()))

    def assert_hosts(self, **zones: str) -> None:
        lines = (self.dest / 'hosts').read_text().splitlines()
        self.assertEqual(zones, dict(line.split() for line in lines))

    def test_creates_none_by_default(self) -> None:
        del self.environment['HEAT_ZONEGROUP_TEST_ZONES']
        self.succeed(PHASE)
        self.assertEqual([], self.calls())

    def test_gives_each_zone_a_host(self) -> None:
        self.succeed(PHASE)
        self.assert_hosts(h1='az1', h2='az2', h3='nova')

    def test_can_run_twice(self) -> None:
        self.succeed(PHASE)
        first = self.calls()
        self.succeed(PHASE)
        self.assertEqual(first, self.calls())

    def test_leaves_hosts_in_their_zones(self) -> None:
        self.set_hosts(h1='other', h2='az2', h3='nova')
        self.succeed(PHASE)
        self.assert_hosts(h1='other', h2='az2', h3='az1')

    def test_fills_an_empty_aggregate(self) -> None:
        (self.dest / 'aggregates' / 'az1').write_text('az1\n')
        self.succeed(PHASE)
        self.assert_hosts(h1='az1', h2='az2', h3='nova')

    def test_takes_hosts_from_a_renamed_default_zone(self) -> None:
        self.set_hosts(h1='spare', h2='spare')
        self.succeed(PHASE, HEAT_ZONEGROUP_DEFAULT_ZONE='spare')
        self.assert_hosts(h1='az1', h2='az2')

    def test_stops_when_out_of_hosts(self) -> None:
        self.set_hosts(h1='nova')
        self.fail_with('No compute host is left for the zone az2', PHASE)
        self.assertFalse((self.dest / 'aggregates' / 'az2').exists())

    def test_stops_if_nova_does_not_answer(self) -> None:
        (self.dest / 'hosts').unlink()
        self.fail_with('hosts', PHASE)
        self.assertEqual([], self.calls())
