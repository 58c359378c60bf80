"""Work out what the nested stack holds, and what Heat visits, in each step."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from . import model, plans, rollout, state

_HOLDS_DATA = model.Health.HEALTHY, model.Health.FAILED


class Stage(NamedTuple):
    layout: model.Layout
    definitions: model.Definitions
    origins: state.Origins
    surroundings: model.Surroundings
    # The members that Heat creates or updates.
    visited: frozenset[int]
    # The others stay as they are. Those to which this template would make no
    # difference are counted as built from it; these keep an older one.
    left_behind: Mapping[int, model.Surroundings]

    @property
    def carried(self) -> set[int]:
        return self.definitions.keys() - self.visited - self.left_behind.keys()


def of(plan: plans.Plan, steps: Sequence[rollout.Step]) -> Iterator[Stage]:
    observed = plan.observed
    definitions = {**observed.definitions, **plan.restated}
    built_in = {name: plan.asked.surroundings if name in plan.restated
                else observed.surroundings_of(name) for name in definitions}
    behind = {*plan.waiting, *plan.redefined}
    # Such a member's records must be left for its own step to sort out.
    unsettled = {*observed.untidy, *(
        name for name, member in plan.current.members.items()
        if member.needs_repair)}
    members = {}
    for name, before in plan.current.members.items():
        after = plan.target.members.get(name, before)
        must_move = after.zone != before.zone and name in plan.redefined
        members[name] = before if must_move else after

    for step in steps:
        for name in members.keys() & step.removed:
            del members[name], definitions[name], built_in[name]
        # Until its move succeeds, a member that holds anything worth keeping
        # belongs to the zone that it is leaving.
        origins = {m.name: (before.zone, before.zone_index)
                   for m in step.members
                   if (before := members.get(m.name, m)).zone != m.zone
                   and before.health in _HOLDS_DATA}
        for member in step.members:
            members[member.name] = member
            definitions[member.name] = plan.definition(member)

        visited = step.visited
        surroundings = plan.surroundings_of(min(visited, default=None))
        unsettled -= visited
        behind -= visited - plan.waiting
        built_in.update(dict.fromkeys(visited, surroundings))
        for name, own in built_in.items():
            if own is not surroundings and surroundings.is_same_for(
                    name, definitions[name], own):
                built_in[name] = surroundings

        yield Stage(
            plan.target._replace(members=dict(members),
                                 waiting=frozenset(behind & members.keys())),
            dict(definitions), origins, surroundings, visited,
            {name: own for name, own in built_in.items()
             if own is not surroundings or name in unsettled})
        for member in step.members:
            members[member.name] = member._replace(health=model.Health.HEALTHY)
