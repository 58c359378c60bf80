"""Put a whole change together: the target, the steps and the definitions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Optional

from . import (
    interim,
    model,
    planner,
    recipe,
    request,
    rollout,
    state,
    text,
    values,
)

Definitions = Mapping[int, recipe.Definition]


class Stage(NamedTuple):
    layout: model.Layout
    definitions: Definitions
    origins: state.Origins


class Change(NamedTuple):
    asked: request.Request
    current: model.Layout
    current_definitions: Definitions
    target: model.Layout
    # The survivors whose definition differs, with the new definition.
    redefined: Definitions
    restoring: bool = False

    def definition(self, member: model.Member) -> recipe.Definition:
        """Return the definition that a member ends up with."""
        if member.temporary or member.name not in self.current.members:
            return self.asked.recipe.definition(member)
        return self.redefined.get(member.name,
                                  self.current_definitions[member.name])

    def arrivals(self) -> Iterator[model.Member]:
        """Yield the members that join or move."""
        for name, member in self.target.members.items():
            before = self.current.members.get(name)
            if before is None or before.zone != member.zone:
                yield member

    def is_rollout(self) -> bool:
        """Return whether a rolling_update policy applies."""
        members = self.current.members.values()
        # Temporary members must outlast the repair of an interrupted batch.
        interrupted = (any(m.temporary for m in members)
                       and not all(m.healthy for m in members))
        return bool(self.redefined) or interrupted

    def steps(self, policy: Optional[rollout.Policy]) -> list[rollout.Step]:
        result = rollout.steps(self.current, self.target, self.redefined,
                               self.asked, policy)
        # Refuse now what the stages would.
        self._waiting(result)
        return result

    def _waiting(self, steps: Sequence[rollout.Step]) -> Definitions:
        """Return the definitions of the members that a later step reaches."""
        result = {}
        for step in steps[1:]:
            for name in *step.removed, *(m.name for m in step.members):
                if old := self.current_definitions.get(name):
                    new = self.redefined.get(name, {})
                    result[name] = interim.definition(
                        self.asked.recipe, old,
                        new.get('properties', {}).keys(), self.restoring)
        return result

    def stages(self, steps: Sequence[rollout.Step]) -> Iterator[Stage]:
        """Yield what the nested template holds in each step."""
        definitions = {**self.current_definitions, **self._waiting(steps)}
        members = {}
        for name, before in self.current.members.items():
            after = self.target.members.get(name, before)
            must_move = after.zone != before.zone and name in self.redefined
            members[name] = before if must_move else after

        for step in steps:
            for name in step.removed:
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


def decide(asked: request.Request, current: model.Layout,
           definitions: Definitions,
           names_by_id: Mapping[str, int] = model.EMPTY,
           restore: Optional[model.Layout] = None) -> Change:
    """Return the change that a request makes to a live group.

    A rollback passes the layout to restore, which is planned from instead.
    """
    current = _with_listed_zones(current, asked)
    base = current if restore is None else restore
    target = planner.plan(base, asked, names_by_id)
    if restore is not None:
        target = target._replace(members={
            name: member if name in current.members
            else member._replace(health=model.Health.UNBUILT)
            for name, member in target.members.items()})
    redefined = {}
    for name in current.members.keys() & target.members.keys():
        new = asked.recipe.definition(target.members[name], definitions[name])
        if new != definitions[name]:
            redefined[name] = new

    result = Change(asked, current, definitions, target, redefined,
                    restoring=restore is not None)
    if asked.recipe.schema.checked:
        _check_zones_are_known(result)
        _check_settings_outlast_members(result)
        if base.start_index != target.start_index:
            _check_list_entries_stay(result)
    return result


def resize(asked: request.Request, current: model.Layout,
           definitions: Definitions, size: int) -> Change:
    """Return the change that a scaling signal makes: no survivor's."""
    target = planner.plan(
        current._replace(asked_count=asked.asked_count, size=size),
        asked._replace(rebalance=request.NONE))
    # Only a member that Heat must rebuild anyway can be in another zone.
    redefined = {name: asked.recipe.definition(member)
                 for name, member in target.members.items()
                 if member.zone != current.members.get(name, member).zone}
    return Change(asked, current, definitions, target, redefined)


def drop_unbuilt(asked: request.Request, current: model.Layout,
                 definitions: Definitions) -> Change:
    """Return the change that takes back what a scaling could not build."""
    built = {name: member for name, member in current.members.items()
             if member.health is not model.Health.UNBUILT}
    target = current._replace(members=built, size=len(built))
    return Change(asked, current, definitions, target, {})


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


def _check_list_entries_stay(change: Change) -> None:
    member_recipe = change.asked.recipe
    old_start = change.current.start_index
    new_start = change.target.start_index
    for name in sorted(change.redefined):
        member = change.target.members[name]
        held = change.current_definitions[name].get('properties') or {}
        for key, value in member_recipe.values_in(member.zone).items():
            if not isinstance(value, values.ListValue):
                continue
            entry = value.entry(member, new_start)
            if (entry is not None and entry != value.entry(member, old_start)
                    and member_recipe.substitute(entry, member)
                    != held.get(key)):
                raise model.PlanError(
                    f'Changing start_index from {old_start} to {new_start} '
                    f'would give member {name} another entry of '
                    f'{value.where}. Shift that list by as many places in '
                    'the same update, or make it a map.')
