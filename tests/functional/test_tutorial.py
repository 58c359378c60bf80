"""Run the commands of docs/tutorial.md with the real client."""

from tests.functional import pages


class TutorialTest(pages.PageTest):
    page = 'tutorial.md'

    def assertPrintsAsShown(self, heading):
        self.assertIn(self.block(heading, 'text'),
                      self.follow(heading, 'tutorial'))

    def test_from_first_group_to_first_rollout(self):
        self.follow('Create a group', 'tutorial')
        self.assertPrintsAsShown('See where the members are')

        self.follow('Add a zone and grow', 'tutorial')
        self.assertPlaced(
            'web1:az1 web2:az2 web3:az3 web4:az1 web5:az4 web6:az2')
        self.assertPrintsAsShown('Ask before you shrink')
        self.assertEqual([], self.destroyed())

        self.follow('Shrink', 'tutorial')
        self.assertEqual(['web4', 'web6'], self.destroyed())

        self.assertPrintsAsShown('Roll a new image')
        self.assertPlaced('web1:az1 web2:az2 web3:az3 web5:az4')
        self.assertEqual({'debian-13'}, {
            server.properties['image'] for server in self.servers().values()})
