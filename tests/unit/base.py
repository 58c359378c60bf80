import testtools

from heat_zonegroup.planning import model


class PlanningTest(testtools.TestCase):

    def assertRefused(self, words, action, *args, **kwargs):
        error = self.assertRaises(model.PlanError, action, *args, **kwargs)
        self.assertIn(words, str(error))
        return str(error)
