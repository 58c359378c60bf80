import testtools

from heat_zonegroup.planning import model


def case(name, **attributes):
    """Return one row of a table of scenarios."""
    return name, attributes


class PlanningTest(testtools.TestCase):

    def assertRefused(self, words, action, *args, **kwargs):
        error = self.assertRaises(model.PlanError, action, *args, **kwargs)
        self.assertIn(words, str(error))
        return str(error)
