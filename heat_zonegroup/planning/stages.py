"""Work out what the nested stack holds, and what Heat visits, in each step."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Optional

from . import model, plans, rollout, state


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
    # The members whose update is under way, or was left off.
    unfinished: frozenset[int]
    # The visited members whose volumes may be replaced in another zone.
    expendable: frozenset[int]

    @property
    def carried(self) -> set[int]:
        return self.definitions.keys() - self.visited - self.left_behind.keys()


def of(plan: plans.Plan, steps: Sequence[rollout.Step]) -> Iterator[Stage]:
    observed = plan.observed
    definitions = {**observed.definitions, **plan.restated}
    built_in = {name: plan.asked.surroundings if name in plan.restated
                else observed.surroundings_of(name) for name in definitions}
    # A signal's request may be older than the update that members wait for.
    waiting = plan.current.waiting if plan.asked.is_signal else plan.waiting
    behind = {*waiting, *plan.redefined}
    # Such a member's records must be left for its own step to sort out.
    unsettled = {*observed.untidy, *(
        name for name, member in plan.current.members.items()
        if member.needs_repair)}
    cut_short = set(observed.cut_short)
    expendable = {name for name, member in plan.current.members.items()
                  if plan.asked.discard_volumes
                  or member.health in plans.NOTHING_TO_KEEP}
    members = {}
    for name, before in plan.current.members.items():
        after = plan.target.members.get(name, before)
        must_move = name in plan.redefined and _is_a_move(before, after)
        members[name] = before if must_move else after

    for step in steps:
        for name in members.keys() & step.removed:
            del members[name], definitions[name], built_in[name]
        # Until its move succeeds, a member that holds anything worth keeping
        # belongs to the zone that it is leaving.
        origins = {m.name: _place(before) for m in step.members
                   if _is_a_move(before := members.get(m.name, m), m)
                   and before.health not in plans.NOTHING_TO_KEEP}
        for member in step.members:
            # A dead server is rebuilt by whichever step has its member.
            members[member.name] = (
                member._replace(health=model.Health.HEALTHY)
                if member.health is model.Health.DEAD else member)
            definitions[member.name] = plan.definition(member)

        visited = step.visited
        surroundings = plan.surroundings_of(min(visited, default=None))
        unsettled -= visited
        cut_short -= visited
        behind -= visited - waiting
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
             if own is not surroundings or name in unsettled},
            visited | cut_short, visited & expendable)
        for member in step.members:
            if member.needs_repair:
                members[member.name] = member._replace(
                    health=model.Health.HEALTHY)


def _place(member: model.Member) -> tuple[Optional[str], Optional[int]]:
    defined = member.as_defined()
    return defined.zone, defined.zone_index


def _is_a_move(before: model.Member, after: model.Member) -> bool:
    return before.as_defined().zone != after.as_defined().zone
