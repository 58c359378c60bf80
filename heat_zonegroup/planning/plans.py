"""A plan: what a group becomes, why, and in which steps."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Optional

from . import model, revisions, rollout
from .spec import request

# Heat builds these anew whatever the plan says.
NOTHING_TO_KEEP = model.Health.UNBUILT, model.Health.MARKED


class Plan(NamedTuple):
    asked: request.Request
    observed: model.Observed
    target: model.Layout
    revised: revisions.Revised
    # Why each member that exists is deleted, moved, changed or rebuilt.
    causes: model.Causes
    # The new entries of removal_policies that identify no member.
    unmatched: tuple[str, ...] = ()

    @property
    def current(self) -> model.Layout:
        return self.observed.layout

    @property
    def redefined(self) -> model.Definitions:
        return self.revised.redefined

    @property
    def restated(self) -> model.Definitions:
        return self.revised.restated

    @property
    def waiting(self) -> frozenset[int]:
        return self.revised.waiting

    def surroundings_of(self, name: Optional[int]) -> model.Surroundings:
        """Return the surroundings that a member ends up with."""
        if name is not None and name in self.revised.restored.definitions:
            return self.revised.restored.surroundings_of(name)
        if name is not None and name in self.waiting:
            return self.observed.surroundings_of(name)
        return self.asked.surroundings

    def definition(self, member: model.Member) -> model.Definition:
        """Return the definition that a member ends up with."""
        if member.name in self.revised.restored.definitions:
            return self.revised.restored.definitions[member.name]
        if member.temporary or member.name not in self.current.members:
            return self.asked.spec.definition(member)
        return (self.redefined.get(member.name)
                or self.restated.get(member.name)
                or self.observed.definitions[member.name])

    def changing(self) -> Iterator[model.Member]:
        """Yield the members that get a definition which they do not have."""
        return (member for name, member in self.target.members.items()
                if name in self.redefined or name not in self.current.members)

    def repairs(self) -> set[int]:
        """Return the survivors that are mended before all else."""
        broken = {name for name, member in self.current.members.items()
                  if member.needs_repair}
        if self.asked.auto_repair and not self.looks_like_an_outage():
            broken |= self.dead()
        return (broken & self.target.members.keys()) - self.observed.spared

    def rebuilds(self) -> set[int]:
        """Return the survivors whose dead servers are replaced in a step."""
        return self.repairs() | self.dead().intersection(self.redefined)

    def dead(self) -> set[int]:
        return {name for name, member in self.current.members.items()
                if member.health is model.Health.DEAD}

    def looks_like_an_outage(self) -> bool:
        """Return whether so many look dead that the cloud is more suspect."""
        return len(self.dead()) > max(len(self.current.members) / 2, 1)

    def with_definitions(
            self, changes: Mapping[int, tuple[model.Member, model.Definition]],
    ) -> 'Plan':
        """Return the plan with other definitions for some survivors."""
        members = {name: member for name, (member, _) in changes.items()}
        redefined = {name: new for name, (_, new) in changes.items()}
        return self._replace(
            target=self.target._replace(
                members={**self.target.members, **members}),
            revised=self.revised._replace(
                redefined={**self.redefined, **redefined}))

    def arrivals(self) -> Iterator[model.Member]:
        """Yield the members that join or move."""
        for name, member in self.target.members.items():
            before = self.current.members.get(name)
            if before is None or before.zone != member.zone:
                yield member

    def builds_anyone(self) -> bool:
        """Return whether a zone may have to be found for some member."""
        return bool(self.redefined or self.repairs()) or any(
            member.health is model.Health.UNBUILT
            for member in self.target.members.values())

    def relocations(self) -> Iterator[int]:
        """Yield the survivors that would be rebuilt in another zone.

        A pool's members are, when the pool is given another real zone.
        """
        key = self.asked.spec.zone_property
        for name, new in sorted(self.redefined.items()):
            held = self.observed.properties_of(name).get(key)
            if self.changes_zone(name) or (
                    held and held != new.get('properties', {}).get(key, held)):
                yield name

    def changes_zone(self, name: int) -> bool:
        return (self.current.members[name].zone
                != self.target.members[name].zone)

    def moves_with_data(self) -> Iterator[int]:
        """Yield the members whose volumes only a move would delete."""
        return (name for name in self.relocations()
                if self.current.members[name].health not in NOTHING_TO_KEEP)

    def differences(self, name: int) -> list[str]:
        """Return the names of the properties and files that change."""
        old = self.observed.revision_of(name)
        new = self.surroundings_of(name).revision(name, self.redefined[name])
        parts = [label.strip() for label, digest in new.parts.items()
                 if digest not in old.parts.values()] or sorted(
            old.parts.keys() - new.parts.keys())
        before, after = (
            {'resource metadata': content.get('metadata'),
             **({} if parts else {'type': content['type']}),
             **(content.get('properties') or {})}
            for content in (old.content, new.content))
        return sorted({*(key for key in before.keys() | after.keys()
                         if before.get(key) != after.get(key)),
                       *(parts if old.content['type'] != new.content['type']
                         else ())})

    def policy(self, rolling_update: Optional[rollout.Policy],
               batch_create: Optional[rollout.Policy]) -> rollout.Policy:
        """Return the pace that a template's update policies set for this."""
        policy = rollout.AT_ONCE
        if rolling_update and self.is_rollout(rolling_update):
            policy = rolling_update
        if batch_create and any(member.health is model.Health.UNBUILT
                                for member in self.target.members.values()):
            policy = policy._replace(
                max_creates=batch_create.max_batch_size,
                pause_time=max(policy.pause_time, batch_create.pause_time))
        return policy

    def is_rollout(self, policy: rollout.Policy) -> bool:
        """Return whether a rolling_update policy applies."""
        members = self.current.members
        touches_survivors = any(
            members[name].health is not model.Health.UNBUILT
            for name in (*self.redefined, *self.repairs()))
        # Temporary members must outlast the repair of an interrupted batch.
        interrupted = (any(m.temporary for m in members.values())
                       and not all(m.healthy for m in members.values()))
        serving = {name for name, m in members.items() if m.healthy}
        staying = len(serving.intersection(self.target.members))
        needs_successors = staying < min(
            len(serving), policy.floor(self.current, self.target))
        return touches_survivors or interrupted or needs_successors

    def steps(self, policy: rollout.Policy = rollout.AT_ONCE,
              ) -> list[rollout.Step]:
        steps = rollout.steps(self.observed, self.target, self.redefined,
                              self.repairs(), self.asked, policy)
        survivors = self.current.members.keys() & self.target.members.keys()
        looked_at = (survivors if self.asked.visit_all
                     else survivors & self.observed.untidy)
        looked_at -= self.observed.spared | self.observed.cut_short
        for step in steps:
            looked_at -= step.visited
        if (policy.min_in_service and any(steps[0])
                and looked_at & self.observed.untidy):
            # The visit puts them back on the network, before others go down.
            steps.insert(0, rollout.Step())
        steps[0] = steps[0]._replace(revisited=sorted(looked_at))
        return [part for step in steps for part in self._by_revision(step)]

    def _by_revision(self, step: rollout.Step) -> list[rollout.Step]:
        """Split a step, since one template has one set of files."""
        sources = dict.fromkeys(map(self.surroundings_of,
                                    sorted(step.visited)))
        parts = [rollout.Step(
            [m for m in step.members
             if self.surroundings_of(m.name) is source],
            revisited=[name for name in step.revisited
                       if self.surroundings_of(name) is source])
            for source in sources] or [step]
        return [*parts[:-1], parts[-1]._replace(removed=step.removed)]

    def samples(self, keep_nulls: bool) -> model.Definitions:
        """Return one member's definition for each set of zone properties."""
        spec = self.asked.spec
        samples: dict[Optional[str], model.Member] = {}
        # One that is left as it is may lack what the template now requires.
        for member in list(self.changing()) or self.target.members.values():
            overridden = member.zone in spec.overrides
            samples.setdefault(member.zone if overridden else None, member)
        return {m.name: spec.definition(m, keep_nulls=keep_nulls)
                for m in samples.values()}
