"""What a walk asks of its group, and the template that asks for it."""

from typing import NamedTuple, Optional
import uuid

from tests.functional import base

ZONES = ('az1', 'az2', 'az3', 'az4')
MIN_SIZE, MAX_SIZE = 2, 6
MOST_PROTECTED = MIN_SIZE
# Long enough for an interruption to find a server half built.
BOOT = {'boot_seconds': .2}

# How an update goes on once the group is done.
FAILS, HANGS = 'fails', 'hangs'


class Shape(NamedTuple):
    """What stays the same throughout a walk."""

    template_members: bool
    inside_a_template: bool


class Request(NamedTuple):
    count: int
    zones: tuple
    # Pairs of a removal entry and the name of the member that it means.
    removals: tuple = ()
    user_data: str = 'v0'
    # What the member's files add to user_data.
    edition: int = 0
    image: str = 'linux'
    rebalance: str = 'none'
    protected: tuple = ()
    rolling: Optional[dict] = None
    max_updated: Optional[int] = None
    held: tuple = ()
    ending: Optional[str] = None
    auto_repair: bool = False

    @property
    def revision(self):
        """The user_data of a server that is up to date."""
        return f'{self.user_data}/{self.edition}'

    def with_broken_image(self):
        """Return a request that is sure to break a member."""
        return self._replace(image='broken', max_updated=None, held=())

    @property
    def named(self):
        return frozenset(name for _, name in self.removals)

    def __str__(self):
        return ' '.join(
            f'{key}={value}' for key, value in self._asdict().items()
            if value != self._field_defaults.get(key))


def first_request(random):
    return Request(random.randint(3, 5), _some_zones(random),
                   rolling=_some_policy(random))


def edited(request, random, servers, is_settled):
    """Return a valid request that differs in up to three ways."""
    names = sorted(servers.keys() - request.named)
    name = random.choice(names or sorted(servers))
    entry = random.choice([name, servers[name].id])
    count = random.randint(MIN_SIZE, MAX_SIZE)
    removal = {'removals': (*request.removals, (entry, name))}
    edits = [
        {'count': count},
        {'count': max(request.count - 1, MIN_SIZE)},
        {'zones': _some_zones(random)},
        {'zones': _some_zones(random),
         'rebalance': random.choice(['evacuate', 'even'])},
        {'rebalance': 'none'},
        {'user_data': f'v{int(request.user_data[1:]) + 1}'},
        {'protected': tuple(random.sample(names, min(
            len(names), random.randint(0, MOST_PROTECTED))))},
        {'rolling': _some_policy(random)},
        {'edition': request.edition + 1},
        {'edition': request.edition + 1, 'max_updated': random.randint(0, 2)},
        # A member that is held in mid-replacement keeps both its servers.
        {'edition': request.edition + 1,
         'held': (name,) if is_settled else request.held},
        {'edition': max(request.edition - 1, 0)},
        {'max_updated': random.choice([None, 3]), 'held': ()},
    ]
    # Only in a settled state is an entry sure to match a member.
    if is_settled:
        edits += [removal,
                  {**removal, 'count': max(request.count - 1, MIN_SIZE)}]
    for edit in random.sample(edits, random.randint(1, 3)):
        request = request._replace(**edit)
    return request


def _some_zones(random):
    return tuple(random.sample(ZONES, random.randint(1, 3)))


def _some_policy(random):
    return random.choice([None, {
        'max_batch_size': random.randint(1, 3),
        'min_in_service': random.choice([0, 2, MAX_SIZE]),
        'zone_by_zone': random.random() < .3}])


def stack_fields(shape, request):
    """Return the arguments of a stack create or update."""
    template = _group_template(shape, request)
    files = {**base.node_files(user_data=_with_edition(
        {'get_param': 'user_data'})), 'edition.txt': str(request.edition)}
    if shape.inside_a_template:
        fields = base.inside_a_template(
            template, _ending(request, 'inner'), files)
    else:
        template['resources'].update(_ending(request, 'group'))
        fields = {'template': template, 'files': files}
    if request.ending == HANGS:
        fields['environment'] = {'resource_registry': {
            'resources': {'gate': {'hooks': 'pre-update'}}}}
    return fields


def _with_edition(user_data):
    return {'list_join': ['/', [user_data, {'get_file': 'edition.txt'}]]}


def _policy(request):
    settings = dict(request.rolling or {})
    if request.max_updated is not None:
        settings['max_updated'] = request.max_updated
    if request.held:
        settings['held_members'] = list(request.held)
    return settings and base.rolling(**settings)


def _group_template(shape, request):
    make, ids = base.server, base.attribute('refs_map')
    user_data = _with_edition(request.user_data)
    if shape.template_members:
        make, ids = base.node, base.attribute('attributes', 'server_id')
        user_data = request.user_data
    return base.group(
        request.count, list(request.zones),
        make(user_data=user_data, image=request.image, metadata=BOOT),
        policy=_policy(request),
        remove=[entry for entry, _ in request.removals],
        rebalance=request.rebalance, max_size=MAX_SIZE,
        auto_repair=request.auto_repair,
        protected_members=list(request.protected),
        beside={'up': _scaling_policy(1), 'down': _scaling_policy(-1),
                'repair': _scaling_policy(0),
                'dependent': {'type': 'OS::Heat::Value',
                              'properties': {'value': ids}}},
        outputs={'ids': ids,
                 'dependent': {'get_attr': ['dependent', 'value']}})


def _scaling_policy(amount):
    return {'type': 'OS::Heat::ScalingPolicy', 'properties': {
        'auto_scaling_group_id': {'get_resource': 'group'},
        'adjustment_type': 'change_in_capacity', 'scaling_adjustment': amount}}


def _ending(request, after):
    """Return the resources that come after the group.

    A hook holds the gate when its value changes, so no cancel comes too late.
    """
    value = str(uuid.uuid4()) if request.ending == HANGS else 'open'
    return {'gate': {'type': 'OS::Heat::Value', 'depends_on': after,
                     'properties': {'value': value}},
            **(base.failing_after(after) if request.ending == FAILS else {})}
