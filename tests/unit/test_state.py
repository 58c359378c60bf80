from heat_zonegroup.planning import model, state
from tests.unit import base

# Released formats stay here unchanged: every later version must open them.
FORMAT_1 = (
    '{"layout":{"bound_ids":{"an-id":2},"count":2,"customised":["az1"],'
    '"members":[[1,"az1",1,0],[3,null,1,4]],"retired":[2],"size":5,'
    '"start_index":1,"temporary":[3],"unbuilt":[3]},"origins":{"1":["az9",7]},'
    '"undo":{"layout":{"bound_ids":{},"count":null,"customised":[],'
    '"members":[],"retired":[],"size":null,"start_index":0,'
    '"temporary":[],"unbuilt":[]},"update":"root/12"},"version":1}')

FORMAT_2 = (
    '{"layout":{"bound_ids":{"an-id":2},"count":2,"customised":["az1"],'
    '"dead":[4],"last_zones":{"2":"az2"},'
    '"list_lengths":{"resource_def.properties.ip":3},"members":[[1,'
    '"az1",1,0],[3,null,1,4],[4,null,2,0],[5,"az2",2,0]],"protected":[4],'
    '"retired":[2],"size":5,"spares_unzoned":false,"start_index":1,'
    '"stopped":[5],"temporary":[3],"unbuilt":[3],"waiting":[1],'
    '"whereabouts":{"4":["az2",1]}},"origins":{"1":["az9",7]},'
    '"undo":{"layout":{"bound_ids":{},"count":null,"customised":[],"dead":[],'
    '"last_zones":{},"list_lengths":{},"members":[],"protected":[],'
    '"retired":[],"size":null,"spares_unzoned":false,"start_index":0,'
    '"stopped":[],"temporary":[],"unbuilt":[],"waiting":[],"whereabouts":{}},'
    '"templates":{"1":9},"update":"root/12"},"unfinished":[1,3],"version":2}')

STATE_1 = state.State(
    model.Layout(
        {1: model.Member(1, 'az1', 1, 0),
         3: model.Member(3, None, 1, 4, True, model.Health.UNBUILT)},
        start_index=1, retired=frozenset({2}), bound_ids={'an-id': 2},
        asked_count=2, size=5, customised=frozenset({'az1'}),
        spares_unzoned=True),
    {1: ('az9', 7)},
    state.Undo('root/12', model.Layout(spares_unzoned=True)),
    unfinished=frozenset({1, 3}))

STATE_2 = STATE_1._replace(
    layout=STATE_1.layout._replace(
        members={**STATE_1.layout.members,
                 4: model.Member(4, 'az2', 1, health=model.Health.DEAD,
                                 defined_as=(None, 2)),
                 5: model.Member(5, 'az2', 2, health=model.Health.STOPPED)},
        last_zones={2: 'az2'}, list_lengths={'resource_def.properties.ip': 3},
        waiting=frozenset({1}), protected=frozenset({4}),
        spares_unzoned=False),
    undo=state.Undo('root/12', model.Layout(), {1: 9}))


class StateTest(base.PlanningTest):

    def test_format_1_opens_whole(self):
        self.assertEqual(STATE_1, state.decode(FORMAT_1))

    def test_format_2_opens_whole(self):
        self.assertEqual(STATE_2, state.decode(FORMAT_2))

    def test_format_2_is_written(self):
        self.assertEqual(FORMAT_2, state.encode(STATE_2))

    def test_newer_format_is_refused(self):
        self.assertRefused('Upgrade heat-zonegroup', state.decode,
                           '{"version": 3}')
