"""What Heat's records say of a member's health, definition and zone."""

import testscenarios
import testtools

from heat_zonegroup.planning import model, standing, state
from tests.unit.base import case
from tests.unit.group import Health

OLD, NEW = 1, 2
PROPERTIES = {OLD: {'zone': 'a'}, NEW: {'zone': 'b'}}
CANCELLED, LOST = 'Stack UPDATE cancelled', 'Worker went down'


def version(template, origins=model.EMPTY, **member):
    layout = model.Layout({0: model.Member(
        0, PROPERTIES[template]['zone'], 0, **member)})
    return standing.Version(
        template, {0: {'properties': PROPERTIES[template]}},
        state.State(layout, origins))


def record(outcome, template=OLD, holds=None, **fields):
    return standing.Record(1, '0', *outcome.split('_', 1), template,
                           properties=PROPERTIES[holds or template], **fields)


BUILT = version(OLD)
JOINING = version(OLD, health=Health.UNBUILT)
MOVING = version(NEW, origins={0: ('a', 0)})
STOCK = BUILT._replace(state=None)
DROPPED = standing.Version(NEW, {}, state.State())
BROKEN_INSIDE = standing.Inside(has_failure=True)

# The name, the templates (latest last), the records (oldest first), and then
# the health, the template in effect and the zone, or None for no member.
TABLE = [
    ('created', [JOINING], [record('CREATE_COMPLETE')],
     (Health.HEALTHY, OLD, 'a')),
    ('not_begun', [JOINING], [], (Health.UNBUILT, OLD, 'a')),
    ('waiting', [JOINING], [record('INIT_COMPLETE')],
     (Health.UNBUILT, OLD, 'a')),
    ('create_failed', [JOINING], [record('CREATE_FAILED')],
     (Health.UNBUILT, OLD, 'a')),
    ('record_lost', [BUILT], [], (Health.FAILED, OLD, 'a')),
    ('update_failed', [BUILT], [record('UPDATE_FAILED')],
     (Health.FAILED, OLD, 'a')),
    ('suspended', [JOINING], [record('SUSPEND_COMPLETE')],
     (Health.HEALTHY, OLD, 'a')),
    ('suspend_failed_after_create', [JOINING], [record('SUSPEND_FAILED')],
     (Health.FAILED, OLD, 'a')),
    ('marked', [BUILT], [record('CHECK_FAILED')],
     (Health.MARKED, OLD, 'a')),
    ('template_member_marked', [BUILT],
     [record('CHECK_FAILED', inside=standing.Inside())],
     (Health.MARKED, OLD, 'a')),
    ('template_member_failed_a_check', [BUILT],
     [record('CHECK_FAILED', inside=standing.Inside('CHECK', 'FAILED', True))],
     (Health.FAILED, OLD, 'a')),
    ('failure_at_depth', [BUILT],
     [record('CREATE_COMPLETE', inside=BROKEN_INSIDE)],
     (Health.FAILED, OLD, 'a')),
    ('visit_cancelled', [BUILT], [record('UPDATE_FAILED', reason=CANCELLED)],
     (Health.HEALTHY, OLD, 'a')),
    ('visit_lost_its_engine', [BUILT], [record('UPDATE_IN_PROGRESS')],
     (Health.HEALTHY, OLD, 'a')),
    ('change_cancelled', [BUILT, MOVING],
     [record('UPDATE_FAILED', NEW, holds=OLD, reason=CANCELLED)],
     (Health.FAILED, NEW, 'a')),
    ('change_lost_its_engine', [BUILT, MOVING],
     [record('UPDATE_FAILED', reason=LOST)], (Health.FAILED, NEW, 'a')),
    ('move_not_begun', [BUILT, MOVING], [record('CREATE_COMPLETE')],
     (Health.HEALTHY, OLD, 'a')),
    ('move_failed', [BUILT, MOVING],
     [record('CREATE_COMPLETE'), record('CREATE_FAILED', NEW)],
     (Health.HEALTHY, OLD, 'a')),
    ('move_awaits_clean_up', [BUILT, MOVING],
     [record('CREATE_COMPLETE'), record('CREATE_COMPLETE', NEW)],
     (Health.HEALTHY, OLD, 'a')),
    ('moved_but_clean_up_failed', [BUILT, MOVING],
     [record('DELETE_FAILED'), record('CREATE_COMPLETE', NEW)],
     (Health.HEALTHY, NEW, 'b')),
    ('replacement_of_marked_failed', [BUILT],
     [record('CHECK_FAILED'), record('CREATE_FAILED')],
     (Health.MARKED, OLD, 'a')),
    ('marked_was_replaced', [BUILT],
     [record('CHECK_FAILED'), record('CREATE_COMPLETE')],
     (Health.HEALTHY, OLD, 'a')),
    ('dropped_but_still_there', [BUILT, DROPPED], [record('CREATE_COMPLETE')],
     (Health.HEALTHY, OLD, 'a')),
    ('dropped_and_never_built', [JOINING, DROPPED], [record('CREATE_FAILED')],
     None),
    ('dropped_and_gone', [BUILT, DROPPED], [], None),
    ('delete_failed', [BUILT], [record('DELETE_FAILED')], None),
    ('delete_begun_inside', [BUILT],
     [record('CREATE_COMPLETE', inside=standing.Inside('DELETE', 'FAILED'))],
     None),
    ('stock', [STOCK], [record('CREATE_COMPLETE')],
     (Health.HEALTHY, OLD, 'a')),
    ('stock_create_failed', [STOCK], [record('CREATE_FAILED')],
     (Health.UNBUILT, OLD, 'a')),
    ('stock_replacement_failed', [STOCK],
     [record('CREATE_FAILED', is_replacement=True)],
     (Health.FAILED, OLD, 'a')),
]


class AssessTest(testscenarios.WithScenarios, testtools.TestCase):

    scenarios = [
        case(name, versions=versions, records=records, result=result)
        for name, versions, records, result in TABLE]

    def test_health_definition_and_zone(self):
        by_id = {version.id: version for version in self.versions}
        found = standing.assess(0, self.records, self.versions[-1],
                                by_id.__getitem__, 'zone')
        self.assertEqual(self.result, found and (
            found.member.health, found.version.id, found.member.zone))
