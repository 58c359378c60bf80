"""A seeded random walk over stack actions, on the real engine.

ZONEGROUP_SEEDS picks the seeds, as in "7" or "1-50". A seed fixes the random
choices but not the engine's timing, so a race may take several runs to recur.
"""

import os

from testtools import content

from tests.functional import base
from tests.walk import actions, health_actions, walker  # noqa: F401

DEFAULT_SEEDS = '1-4'
STEPS = 10


def seeds():
    chosen = os.environ.get('ZONEGROUP_SEEDS') or DEFAULT_SEEDS
    first, _, last = chosen.partition('-')
    return range(int(first), int(last or first) + 1)


class WalkTest(base.SandboxTest):

    def walk(self, seed):
        walk = walker.Walker(self.sandbox, seed)
        self.addOnException(lambda _: self.addDetail(
            'walk', content.text_content(walk.report())))
        walk.create()
        for _ in range(STEPS):
            actions.take_one(walk)
        if not walk.is_settled:
            actions.repeat_update(walk)
        walk.delete()


def _test_of(seed):
    return lambda self: self.walk(seed)


for _seed in seeds():
    setattr(WalkTest, f'test_seed_{_seed:03}', _test_of(_seed))
