"""The work that is timed, and the speed-up that each piece aims for."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Optional

from tools.benchmark import contender, groups, report


class Work(NamedTuple):
    name: str
    label: str
    run: Callable[[contender.Contender], None]
    # A short query is timed on both groups in turn, this many times.
    turns: int = 0
    # Other work, whose stock figure this is compared with.
    baseline: Optional['Work'] = None


class Series(NamedTuple):
    """A stack, and the work done on it in order, each with its target."""

    part: str
    title: str
    group: groups.Group
    targets: dict[Work, float]
    # Otherwise the stock figure is its lower bound of a second a member.
    runs_stock: bool = True
    # Whether the zoned group, too, only waits for Heat's second a member.
    is_paced: bool = False


CREATE = Work('create', 'create', lambda c: c.create())
_ADD = Work('add', 'add one', lambda c: c.update(size=c.group.size + 1))
_REMOVE = Work('remove', 'remove one',
               lambda c: c.update(size=c.group.size - 1))
_NOTHING = Work('nothing', 'change nothing', lambda c: c.update())
_CONVERGE = Work('converge', '--converge', lambda c: c.update(converge=True))
_SIGNAL = Work('signal', 'signal one more', lambda c: c.signal())
_ROLL = Work('roll', 'roll in 4 batches', lambda c: c.update(user_data='new'))
# The stock group applies a file edit to every member at once.
_ROLL_FILE = Work('roll-file', 'roll a file edit in 4 batches',
                  lambda c: c.update(file_revision=1), baseline=_ROLL)
_DELETE = Work('delete', 'delete', lambda c: c.delete())
_QUERIES = (Work('validate', 'validate', lambda c: c.validate(), turns=21),
            Work('dry-run', 'dry run', lambda c: c.dry_run(), turns=21),
            Work('outputs', 'outputs', lambda c: c.outputs(), turns=21))
_CHECK = Work('check', 'check', lambda c: c.check())
_SUSPEND = Work('suspend', 'suspend', lambda c: c.suspend())


def _keep_up(*works: Work) -> dict[Work, float]:
    return dict.fromkeys(works, report.PARITY)


def _life(part: str, group: groups.Group, *, build: float, resize: float,
          rolls: dict[Work, float]) -> Iterator[Series]:
    """Spread the work over stacks that stock engines can run side by side."""
    title = f'{group.size:,} {part}'
    yield Series(part, title, group, {
        CREATE: build, _ADD: resize, _REMOVE: resize, _NOTHING: resize,
        **_keep_up(_CONVERGE, *_QUERIES)})
    yield Series(part, title, group._replace(batch_size=-(-group.size // 4)),
                 {**rolls, _DELETE: build})
    yield Series(part, title, group._replace(scalable=True), {_SIGNAL: resize})
    yield Series(part, title, group, _keep_up(_CHECK, _SUSPEND), is_paced=True)


def series(size: int) -> Iterator[Series]:
    """Yield all the work, scaled to a size. The targets are those for 100."""
    plain = groups.Group(size)
    template = plain._replace(template_members=True)
    boot, small, large = max(size // 5, 1), max(size // 8, 3), size * 10

    yield from _life('plain', plain, build=6, resize=45, rolls={_ROLL: 20})
    yield from _life('template', template, build=3, resize=30,
                     rolls={_ROLL: 10, _ROLL_FILE: 10})
    yield Series('large', f'{large:,} plain', groups.Group(large),
                 {CREATE: 4, _ADD: 250}, runs_stock=False)
    yield Series('booting', f'{size:,} plain that boot in {boot} s',
                 plain._replace(boot_seconds=boot), {CREATE: 1.5})
    yield Series('slow', f'{size:,} template that boot in {boot} s',
                 template._replace(boot_seconds=boot),
                 _keep_up(CREATE, _ROLL._replace(name='replace',
                                                 label='replace all')))
    yield Series('small', f'{small:,} plain',
                 groups.Group(small, batch_size=1),
                 _keep_up(CREATE, _ROLL._replace(label='roll one at a time'),
                          _ADD, *_QUERIES))
