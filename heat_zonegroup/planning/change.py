"""Put a whole change together: the target, the steps and the definitions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Optional

from . import interim, lists, model, rollout, state
from . import target as planner
from .spec import definitions as recipe
from .spec import request, text

Definitions = model.Definitions
_Cause = model.Cause
# Heat builds these anew whatever the plan says.
_NOTHING_TO_KEEP = model.Health.UNBUILT, model.Health.UNHEALTHY


class Stage(NamedTuple):
    layout: model.Layout
    definitions: Definitions
    origins: state.Origins


class Change(NamedTuple):
    asked: request.Request
    observed: model.Observed
    target: model.Layout
    # The survivors whose definition differs, with the new definition.
    redefined: Definitions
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
            return self.asked.recipe.definition(member)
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
        key = self.asked.recipe.zone_property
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

    def steps(self, policy: Optional[rollout.Policy]) -> list[rollout.Step]:
        result = rollout.steps(self.observed, self.target, self.redefined,
                               self.asked, policy)
        # Refuse now what the stages would.
        self._waiting(result)
        return result

    def _waiting(self, steps: Sequence[rollout.Step]) -> Definitions:
        """Return the definitions of the members that a later step reaches."""
        result = {}
        for step in steps[1:]:
            for name in *step.removed, *(m.name for m in step.members):
                if old := self.observed.definitions.get(name):
                    new = self.redefined.get(name, {})
                    result[name] = interim.definition(
                        self.asked.recipe, old,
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

    def samples(self) -> Definitions:
        """Return one member's definition for each set of zone properties."""
        member_recipe = self.asked.recipe
        samples: dict[Optional[str], model.Member] = {}
        for member in self.target.members.values():
            overridden = member.zone in member_recipe.overrides
            samples.setdefault(member.zone if overridden else None, member)
        return {m.name: member_recipe.definition(m, keep_nulls=True)
                for m in samples.values()}


def decide(asked: request.Request, observed: model.Observed) -> Change:
    """Return the change that a request makes to a live group."""
    observed = observed._replace(
        layout=_with_listed_zones(observed.layout, asked))
    target = planner.choose(observed, asked)
    result = _assemble(asked, observed, target,
                       _redefined(target.layout, observed, asked))
    _check_protected_members_stay(result)
    if asked.recipe.schema.checked:
        _check_zones_are_known(result)
        _check_settings_outlast_members(result)
        lists.check_entries_stay(
            (result.target.members[name] for name in sorted(result.redefined)
             if not result.changes_zone(name)
             and result.current.members[name].health
             is not model.Health.UNBUILT),
            observed, asked.recipe)
    return result


def roll_back(asked: request.Request, observed: model.Observed,
              before: model.Layout) -> Change:
    """Return the change that restores the layout from before an update."""
    asked = asked._replace(rebalance=request.NONE)
    current = _with_listed_zones(observed.layout, asked)
    observed = observed._replace(layout=current)
    # The entries of removal_policies were all dealt with at the time.
    restored = planner.choose(model.Observed(
        _with_listed_zones(before, asked), last_properties={
            'removal_policies': [{'resource_list': list(asked.removals)}]}),
        asked).layout
    restored = restored._replace(members={
        name: member if name in current.members
        else member._replace(health=model.Health.UNBUILT)
        for name, member in restored.members.items()})
    redefined = _redefined(restored, observed, asked)
    undone = {*redefined, *(
        name for name, member in current.members.items()
        if name not in restored.members
        or member.zone != restored.members[name].zone)}
    return _assemble(
        asked, observed,
        planner.Target(restored, dict.fromkeys(undone, _Cause.ROLLBACK)),
        redefined)._replace(restoring=True)


def resize(asked: request.Request, observed: model.Observed, size: int,
           ) -> Change:
    """Return the change that a scaling signal makes: no survivor's."""
    current = observed.layout
    target = planner.choose(
        observed._replace(layout=current._replace(
            asked_count=asked.asked_count, size=size)),
        asked._replace(rebalance=request.STAY))
    # Only a member that was never built can be in another zone.
    redefined = {name: asked.recipe.definition(member)
                 for name, member in target.layout.members.items()
                 if member.zone != current.members.get(name, member).zone}
    return _assemble(asked, observed, target, redefined)


def drop_unbuilt(asked: request.Request, observed: model.Observed) -> Change:
    """Return the change that takes back what a scaling could not build."""
    members = observed.layout.members
    built = {name: member for name, member in members.items()
             if member.health is not model.Health.UNBUILT}
    return _assemble(asked, observed, planner.Target(
        observed.layout._replace(members=built, size=len(built)),
        dict.fromkeys(members.keys() - built.keys(), _Cause.NEVER_BUILT)), {})


def _redefined(target: model.Layout, observed: model.Observed,
               asked: request.Request) -> Definitions:
    result = {}
    for name in observed.layout.members.keys() & target.members.keys():
        member, old = target.members[name], observed.definitions[name]
        new = asked.recipe.definition(member, old)
        if new != old:
            new = lists.keep_untrimmed(member, new, observed, asked.recipe)
        if new != old:
            result[name] = new
    return result


def _assemble(asked: request.Request, observed: model.Observed,
              target: planner.Target, redefined: Definitions) -> Change:
    """Return a change, unless it would touch a member without a cause."""
    before, after = observed.layout.members, target.layout.members
    unexplained = [name for name, member in before.items()
                   if name not in target.causes
                   and (name not in after or after[name].zone != member.zone)]
    if unexplained:
        raise model.PlanError(
            f'Nothing in the request says that {text.members(unexplained)} '
            'should be deleted or moved, so nothing was changed.')
    causes = {
        **dict.fromkeys(redefined, _Cause.REDEFINED),
        **{name: _Cause.BROKEN for name, m in before.items() if not m.healthy},
        **dict.fromkeys(observed.remnants, _Cause.UNFINISHED_REMOVAL),
        **target.causes}
    return Change(asked, observed, target.layout, redefined, causes,
                  target.unmatched)


def _with_listed_zones(current: model.Layout, asked: request.Request,
                       ) -> model.Layout:
    """Turn zones that were read from the zone property into listed names.

    The two differ where the property wraps zone_var, or a pool overrides it.
    """
    real_zone = asked.recipe.real_zone
    members = dict(current.members)
    for name, member in current.members.items():
        if (member.zone is None or member.zone_index is not None
                or asked.recipe.fixed_zone is not None
                or real_zone(name, member.zone) == member.zone):
            continue
        matches = {zone for zone in asked.zones.listed
                   if real_zone(name, zone) == member.zone}
        if len(matches) != 1:
            raise model.PlanError(
                f'Cannot tell which listed zone member {name} is in: '
                f'{len(matches)} of them would give it the '
                f'{asked.recipe.zone_property} that it has. List exactly one '
                'that does.')
        members[name] = member._replace(zone=matches.pop())
    return current._replace(members=members)


def _check_protected_members_stay(change: Change) -> None:
    before = change.current.members
    moved = {*change.relocations(), *(m.name for m in change.arrivals())}
    guarded = [name for name in change.asked.protected & moved & before.keys()
               if before[name].health is not model.Health.UNBUILT]
    if guarded:
        raise model.PlanError(
            f'protected_members holds {text.members(guarded)}, which '
            f'{change.asked.recipe.zone_property} would move. Undo that '
            'change or lift the protection.')


def _check_zones_are_known(change: Change) -> None:
    member_recipe = change.asked.recipe
    members = change.target.members.values()
    zoneless = [m.name for m in members if m.zone is None and (
        m.name in change.redefined or m.name not in change.current.members)]
    if not zoneless or not (change.asked.zones.listed
                            or any(m.zone for m in members)):
        return
    for variable in member_recipe.zone_var, recipe.ZONE_INDEX_VAR:
        if member_recipe.uses(variable):
            raise model.PlanError(
                f'resource_def uses {variable}, but no zone is known for '
                f'{text.members(zoneless)}. Stop using the variable, list '
                'zones for new members, or state the zone of each existing '
                f'one by giving {member_recipe.zone_property} a map from '
                'member name to zone.')


def _check_settings_outlast_members(change: Change) -> None:
    """Refuse to rebuild the members that dropping their zone leaves behind."""
    for name in sorted(change.redefined):
        zone = change.target.members[name].zone
        if (zone in change.target.customised
                and zone not in change.asked.zones.settings):
            raise model.PlanError(
                f'Member {name} stays in {zone}, and would lose the '
                f'properties in zone_settings.{zone}. Keep that entry while '
                'the zone has members, move them with "rebalance: evacuate", '
                'or make the entry an empty map if they are meant to change.')
