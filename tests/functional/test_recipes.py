"""Run the commands of docs/recipes.md with the real client."""

import re

import yaml

from tests.functional import pages
from tools import stacks


class RecipeTest(pages.PageTest):
    page = 'recipes.md'

    def test_web_recipes(self):
        self.follow('Day-two recipes', 'web')
        printed = self.follow('See what an update would do', 'web')
        self.assertIn(self.block('See what an update would do', 'text'),
                      printed)
        self.assertIn('Add members 1-4 in az1, az2, az3', printed)
        for heading, placed, destroyed in (
            ('Add a zone', '1:az1 2:az2 3:az3 4:az1 5:az4', ''),
            ('Remove one member', '1:az1 3:az3 4:az1 5:az4', '2'),
            ('Even out the zones', '1:az2 3:az3 4:az1 5:az4', '1'),
            ('Leave a zone, or get over losing one',
             '1:az2 3:az3 4:az1 5:az2', '5'),
            ('Roll a new image, zone by zone',
             '1:az2 3:az3 4:az1 5:az2', '1345'),
            ('Go back to the stock group', '1:az2 3:az3 4:az1 5:az2', ''),
        ):
            before = self.ids()
            self.follow(heading, 'web')
            self.assertPlaced(re.sub(r'(\d):', r'web\1:', placed))
            self.assertEqual([f'web{name}' for name in destroyed], sorted(
                name for name, _ in before.items() - self.ids().items()))
        self.assertEqual(stacks.STOCK_GROUP,
                         self.stack.resources()['web'].resource_type)

    def test_cluster_recipes(self):
        self.follow('Run a stateful cluster', 'db')
        self.follow('Repair one node and keep its volume', 'db')
        self.assertEqual(['db-az2-2'], self.destroyed())
        self.assertEqual([], self.destroyed('volume') + self.destroyed('port'))
        self.assertEqual(set(self.ids().values()), {
            attachment.properties['instance_uuid'] for attachment
            in self.cloud.existing(self.stack.id, 'attachment')})

    def test_scaling_and_healing_recipes(self):
        steps = self.steps('Scale on a webhook or an alarm', 'tier')
        next(steps)
        for policy in 'grow', 'shrink':
            next(steps)
            stacks.wait_until(lambda p=policy: self.stack.events(p)[2:])
        self.assertPlaced('web1:az1 web2:az2 web3:az3 web4:az1')
        self.assertEqual(['web5'], self.destroyed())

        self.cloud.delete(self.ids()['web2'])
        self.follow('Heal dead servers', 'tier')
        stacks.wait_until(lambda: self.stack.events('repair')[2:])
        self.assertPlaced('web1:az1 web2:az2 web3:az3 web4:az1')
        shown = yaml.safe_load(self.follow('See what is where', 'tier'))
        self.assertEqual(
            {'zone': 'az2', 'id': self.ids()['web2'], 'health': 'ok',
             'up_to_date': True, 'protected': False},
            shown['attributes']['member_details']['2'])
