"""The work that is timed. Each scenario takes the sizes to scale by."""

from collections.abc import Callable, Iterator

from tools.benchmark import groups, runner

Rows = Iterator[runner.Row]
# With template members the stock group is the workaround.
_TWO = groups.STOCK, groups.ZONED


def _resizes(race: runner.Race, size: int) -> Rows:
    yield race.update('add one', size=size + 1)
    yield race.update('remove one', size=size)
    yield race.update('change nothing')


def plain(size: int) -> Rows:
    with runner.race(f'{size} plain', groups.Group(size)) as race:
        yield race.create()
        yield from _resizes(race, size)
        yield from race.queries()
        yield race.update('--converge', converge=True)
        yield race.update('roll in 4 batches', user_data='second',
                          batch_size=size // 4)
        yield race.delete()


def template(size: int) -> Rows:
    group = groups.Group(size, template_members=True)
    with runner.race(f'{size} template', group, _TWO) as race:
        yield race.create()
        yield from _resizes(race, size)
        yield from race.queries()
        yield race.update('changed member template', file_revision=1)
        yield race.update('changed environment', environment_revision=1)
        yield race.update('--converge', converge=True)
        yield race.delete()


def slow(size: int) -> Rows:
    group = groups.Group(size, template_members=True, boot_seconds=size // 5)
    with runner.race(f'{size} slow template', group, _TWO) as race:
        yield race.create()
        yield race.update('replace all', user_data='second')


def small(size: int) -> Rows:
    size = max(size // 8, 3)
    with runner.race(f'{size} plain', groups.Group(size)) as race:
        yield race.create()
        yield from race.queries()
        yield race.update('roll one at a time', user_data='second',
                          batch_size=1)
        yield race.update('add one', size=size + 1)


def signal(size: int) -> Rows:
    group = groups.Group(size, scalable=True)
    with runner.race(f'{size} plain', group, _TWO) as race:
        race.create()
        yield race.signal()


def large(size: int) -> Rows:
    size *= 5
    with runner.race(f'{size} plain', groups.Group(size), _TWO) as race:
        yield race.create()
        yield race.update('add one', size=size + 1)


SCENARIOS: dict[str, Callable[[int], Rows]] = {
    scenario.__name__: scenario
    for scenario in (plain, template, small, slow, signal, large)}
