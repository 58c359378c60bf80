"""Judge a group by the simulated cloud's ledger, not by Heat's account.

An episode runs from one settled state to the next. The judge hears of each
request in it, and at its end looks for the cause of everything destroyed.
"""

import collections
from typing import NamedTuple


class Violation(AssertionError):
    pass


def require(condition, complaint):
    if not condition:
        raise Violation(complaint)


class Course(NamedTuple):
    """One way in which the size can have gone.

    There are several, because an interrupted request may or may not have
    reached the group.
    """

    count: int
    size: int
    named: frozenset
    # How many members the group was free to pick as its size fell.
    picks: int = 0

    def after_update(self, request):
        # A signalled size lasts until the count changes.
        size = self.size if request.count == self.count else request.count
        fall = self.size - size - len(request.named - self.named)
        return Course(request.count, size, request.named,
                      self.picks + max(fall, 0))

    def after_signal(self, amount):
        return self._replace(size=self.size + amount,
                             picks=self.picks + max(-amount, 0))


class Judge:

    def __init__(self, cloud, stack_id, shape, request):
        self._cloud = cloud
        self._stack_id = stack_id
        self._shape = shape
        self._gone = set()
        self._begin_episode({}, {}, Course(0, 0, frozenset()))
        self.hear_update(request)

    def _begin_episode(self, servers, volumes, course):
        self.servers, self._volumes = servers, volumes
        self._start = course
        self._possible = self._if_complete = {course}
        self._requests, self._updates = [], []
        self._marked_members, self._marked_servers = set(), set()
        self._rolled_back = False

    def hear_update(self, request):
        self._updates.append(request)
        self._hear(request, {c.after_update(request) for c in self._possible})

    def hear_signal(self, request, amount):
        self._hear(request, {c.after_signal(amount) for c in self._possible})

    def hear_rollback(self, request):
        picks = max(course.picks for course in self._possible)
        self._rolled_back = True
        self._hear(request, {self._start._replace(picks=picks)})

    def _hear(self, request, courses):
        self._requests.append(request)
        self._if_complete = courses
        self._possible = self._possible | courses

    def hear_mark(self, name, whole_member):
        self._marked_servers.add(name)
        if whole_member:
            self._marked_members.add(name)

    def hear_check(self):
        """Note whom a check finds broken, which is as good as a mark."""
        for name in self.broken_names():
            self.hear_mark(name, whole_member=True)

    def broken_names(self):
        return {s.name for s in self._things('server') if s.broken}

    def _things(self, kind):
        """Return all that existed at some time in this episode."""
        return [thing for thing in self._cloud.history(self._stack_id, kind)
                if thing.id not in self._gone]

    def _existing(self, kind):
        things = self._cloud.existing(self._stack_id, kind)
        by_name = {thing.name: thing for thing in things}
        require(len(by_name) == len(things), f'A member has a second {kind}')
        return by_name

    def settle(self, request, outputs):
        """End the episode, whose last action has completed."""
        servers, volumes = self._existing('server'), self._existing('volume')
        courses = [c for c in self._if_complete if c.size == len(servers)]
        require(courses, f'There are {len(servers)} servers, not '
                         f'{sorted({c.size for c in self._if_complete})}')
        course = max(courses, key=lambda course: course.picks)

        picked = self._picked(servers)
        require(len(picked) <= course.picks,
                f'Members {sorted(picked)} were destroyed or moved without a '
                f'cause, and the fall in size accounts for {course.picks}')
        require(not any(map(self._always_protected, picked)),
                f'One of members {sorted(picked)} was protected')
        self._check_short_lived(servers)
        self._check_members(request, servers, volumes)
        self._check_revisions(request, servers, picked)
        self._check_zones(request, servers)
        self._check_outputs(outputs, servers)

        self._gone.update(thing.id for kind in ('server', 'volume')
                          for thing in self._things(kind) if thing.deleted)
        self._begin_episode(servers, volumes, course._replace(picks=0))

    def check_nothing_is_left(self):
        for kind in 'server', 'volume':
            require(not self._existing(kind), f'A {kind} outlived the stack')

    def _picked(self, servers):
        """Return the members whose loss only a fall in size can explain."""
        lost = {thing.id: thing for kind in ('server', 'volume')
                for thing in self._things(kind) if thing.deleted}
        picked = set()
        for name, old in self.servers.items():
            if any(name in request.named for request in self._requests):
                continue
            volume = self._volumes.get(name)
            if (name not in servers
                    or (volume and volume.id in lost
                        and name not in self._marked_members)
                    or (old.id in lost and not self._may_replace(lost[old.id]))
                    or (servers[name].zone != old.zone
                        and not self._may_change_zone(old))):
                picked.add(name)
        return picked

    def _always_protected(self, name):
        return all(name in request.protected for request in self._requests)

    def _may_replace(self, server):
        return (server.broken or server.name in self._marked_servers
                or any((request.revision != _revision(server)
                        and server.name not in request.held)
                       or self._asks_to_move(request, server)
                       for request in self._updates))

    def _may_change_zone(self, server):
        failed = server.name in self._marked_servers | self.broken_names()
        return any(self._asks_to_move(request, server)
                   or (failed and server.zone not in request.zones
                       and server.name not in request.protected)
                   for request in self._updates)

    def _asks_to_move(self, request, server):
        if request.rebalance == 'none' or server.name in request.protected:
            return False
        if server.zone not in request.zones:
            return True
        # A zone at or below its share has nobody to give.
        size = min(course.size for course in self._possible)
        share = (size - len(request.protected)) // len(request.zones)
        neighbours = {s.name for s in self._things('server')
                      if s.zone == server.zone}
        return request.rebalance == 'even' and len(neighbours) > share

    def _check_short_lived(self, servers):
        """An undisturbed request builds only to keep, but for cover."""
        if len(self._requests) > 1:
            return
        covers = any(request.rolling and request.rolling['min_in_service']
                     for request in self._updates)
        for kind, old in ('server', self.servers), ('volume', self._volumes):
            old_ids = {thing.id for thing in old.values()}
            for thing in self._things(kind):
                if thing.deleted and thing.id not in old_ids:
                    require(covers and thing.name not in servers,
                            f'Member {thing.name} got a {kind} and lost it')

    def _check_members(self, request, servers, volumes):
        for name, server in servers.items():
            require(not server.broken, f'Member {name} is broken')
            require(name not in request.named, f'Member {name} was to leave')
            require(server.properties['image'] == request.image,
                    f'Member {name} has the wrong image')
        if self._shape.template_members:
            require(volumes.keys() == servers.keys(),
                    f'The volumes are those of members {sorted(volumes)}')

    def _check_revisions(self, request, servers, picked):
        survivors = (servers.keys() & self.servers.keys()) - picked
        changed = {name for name in survivors if _revision(servers[name])
                   != _revision(self.servers[name])}
        behind = {name for name, server in servers.items()
                  if _revision(server) != request.revision}
        if self._rolled_back or not self._updates:
            require(not changed,
                    f'Members {sorted(changed)} have another revision')
            return
        for name in changed:
            require(any(name not in each.held for each in self._updates),
                    f'Member {name} was held')
        limit = request.max_updated
        if waiting := behind.difference(request.held):
            require(limit is not None and len(servers) - len(behind) >= limit,
                    f'Members {sorted(waiting)} were not updated')
        if len(self._requests) == 1:
            require(behind <= self.servers.keys(),
                    f'One of members {sorted(behind)} is new, yet outdated')
            require(limit is None or len(changed) <= limit,
                    f'Members {sorted(changed)} are more than max_updated')

    def _check_zones(self, request, servers):
        zones = _zones(servers)
        if self._rolled_back:
            require(zones == _zones(self.servers),
                    f'The rollback did not restore {_zones(self.servers)}')
            return
        listed = {zone for each in self._requests for zone in each.zones}
        for name in zones.keys() - self.servers.keys():
            require(zones[name] in listed,
                    f'Member {name} was built in an unlisted zone')
        if not self._updates or request.rebalance == 'none':
            return
        for name in zones.keys() - request.protected:
            require(zones[name] in request.zones,
                    f'Member {name} was not evacuated')
        if request.rebalance == 'even' and not request.protected:
            tally = collections.Counter(zones.values())
            sizes = [tally[zone] for zone in request.zones]
            require(max(sizes) - min(sizes) <= 1, f'{sizes} is not even')

    def _check_outputs(self, outputs, servers):
        ids = {name: server.id for name, server in servers.items()}
        expected = {'zones': _zones(servers), 'ids': ids}
        # Another resource's properties follow only in an update.
        if self._updates:
            expected['dependent'] = ids
        for key, value in expected.items():
            require(outputs[key] == value,
                    f'Output {key} is {outputs[key]}, not {value}')


def _revision(server):
    return server.properties['user_data']


def _zones(servers):
    return {name: server.zone for name, server in servers.items()}
