"""A plan: what a group becomes, why, and what each step on the way holds."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Optional

from . import interim, model, rollout, state
from .spec import request

# Heat builds these anew whatever the plan says.
_NOTHING_TO_KEEP = model.Health.UNBUILT, model.Health.UNHEALTHY


class Stage(NamedTuple):
    layout: model.Layout
    definitions: model.Definitions
    origins: state.Origins


class Plan(NamedTuple):
    asked: request.Request
    observed: model.Observed
    target: model.Layout
    # The survivors whose definition differs, with the new definition.
    redefined: model.Definitions
    # Why each member that exists is deleted, moved, changed or rebuilt.
    causes: model.Causes
    # The new entries of removal_policies that identify no member.
    unmatched: tuple[str, ...] = ()
    restoring: bool = False

    @property
    def current(self) -> model.Layout:
        return self.observed.layout

    def definition(self, member: model.Member) -> model.Definition:
        """Return the definition that a member ends up with."""
        if member.temporary or member.name not in self.current.members:
            return self.asked.spec.definition(member)
        return self.redefined.get(member.name,
                                  self.observed.definitions[member.name])

    def arrivals(self) -> Iterator[model.Member]:
        """Yield the members that join or move."""
        for name, member in self.target.members.items():
            before = self.current.members.get(name)
            if before is None or before.zone != member.zone:
                yield member

    def builds_anyone(self) -> bool:
        """Return whether a zone may have to be found for some member."""
        return bool(self.redefined) or any(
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
                if self.current.members[name].health not in _NOTHING_TO_KEEP)

    def changed_properties(self, name: int) -> list[str]:
        """Return the names of what differs in a member's definition."""
        old, new = (
            {'type': definition['type'],
             'resource metadata': definition.get('metadata'),
             **(definition.get('properties') or {})} for definition
            in (self.observed.definitions[name], self.redefined[name]))
        return sorted(key for key in old.keys() | new.keys()
                      if old.get(key) != new.get(key))

    def is_rollout(self, policy: rollout.Policy) -> bool:
        """Return whether a rolling_update policy applies."""
        members = self.current.members.values()
        # Temporary members must outlast the repair of an interrupted batch.
        interrupted = (any(m.temporary for m in members)
                       and not all(m.healthy for m in members))
        serving = {m.name for m in members if m.healthy}
        staying = len(serving.intersection(self.target.members))
        needs_successors = staying < min(
            len(serving), policy.floor(self.current, self.target))
        return bool(self.redefined) or interrupted or needs_successors

    def steps(self, policy: rollout.Policy = rollout.AT_ONCE,
              ) -> list[rollout.Step]:
        result = rollout.steps(self.observed, self.target, self.redefined,
                               self.asked, policy)
        # Refuse now what the stages would.
        self._waiting(result)
        return result

    def _waiting(self, steps: Sequence[rollout.Step]) -> model.Definitions:
        """Return the definitions of the members that a later step reaches."""
        result = {}
        for step in steps[1:]:
            for name in *step.removed, *(m.name for m in step.members):
                if old := self.observed.definitions.get(name):
                    new = self.redefined.get(name, {})
                    result[name] = interim.definition(
                        self.asked.spec, old,
                        new.get('properties', {}).keys(), self.restoring)
        return result

    def stages(self, steps: Sequence[rollout.Step]) -> Iterator[Stage]:
        """Yield what the nested template holds in each step."""
        definitions = {**self.observed.definitions, **self._waiting(steps)}
        members = {}
        for name, before in self.current.members.items():
            after = self.target.members.get(name, before)
            must_move = after.zone != before.zone and name in self.redefined
            members[name] = before if must_move else after

        for step in steps:
            for name in members.keys() & step.removed:
                del members[name], definitions[name]
            # Until its move succeeds, a member that holds anything worth
            # keeping belongs to the zone that it is leaving.
            origins = {
                m.name: (before.zone, before.zone_index) for m in step.members
                if (before := members.get(m.name, m)).zone != m.zone
                and before.health in (model.Health.HEALTHY,
                                      model.Health.FAILED)}
            for member in step.members:
                members[member.name] = member
                definitions[member.name] = self.definition(member)
            yield Stage(self.target._replace(members=dict(members)),
                        dict(definitions), origins)
            for member in step.members:
                members[member.name] = member._replace(
                    health=model.Health.HEALTHY)

    def samples(self) -> model.Definitions:
        """Return one member's definition for each set of zone properties."""
        spec = self.asked.spec
        samples: dict[Optional[str], model.Member] = {}
        for member in self.target.members.values():
            overridden = member.zone in spec.overrides
            samples.setdefault(member.zone if overridden else None, member)
        return {m.name: spec.definition(m, keep_nulls=True)
                for m in samples.values()}
