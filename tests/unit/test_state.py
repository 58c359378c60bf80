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

STATE = state.State(
    model.Layout(
        {1: model.Member(1, 'az1', 1, 0),
         3: model.Member(3, None, 1, 4, True, model.Health.UNBUILT)},
        start_index=1, retired=frozenset({2}), bound_ids={'an-id': 2},
        asked_count=2, size=5, customised=frozenset({'az1'})),
    {1: ('az9', 7)},
    state.Undo('root/12', model.Layout()))


class StateTest(base.PlanningTest):

    def test_format_1_opens_whole(self):
        self.assertEqual(STATE, state.decode(FORMAT_1))

    def test_format_1_is_written(self):
        self.assertEqual(FORMAT_1, state.encode(STATE))

    def test_newer_format_is_refused(self):
        self.assertRefused('Upgrade heat-zonegroup', state.decode,
                           '{"version": 2}')
