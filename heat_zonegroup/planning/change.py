"""Make the plan for each kind of request: update, rollback or signal."""

from typing import Optional

from . import guards, locations, model, placement, plans, revisions, target
from .spec import request, text

_Cause = model.Cause


def decide(asked: request.Request, observed: model.Observed) -> plans.Plan:
    """Return the plan that a request makes to a live group."""
    observed = locations.resolve(observed, asked)
    chosen = target.choose(observed, asked)
    revised = revisions.compare(chosen.layout, observed, asked)
    # Judged in full, as the members that wait will get the same in the end.
    guards.check(_assemble(asked, observed, chosen, revised))
    plan = _assemble(asked, observed, chosen, revisions.within_limits(
        revised, chosen.layout, observed, asked))
    guards.check_dead_members_can_change(plan)
    return plan


def roll_back(asked: request.Request, observed: model.Observed,
              before: model.Layout,
              earlier: Optional[model.Observed] = None) -> plans.Plan:
    """Return the plan that restores the layout from before an update.

    earlier has the revisions of the members that were waiting then.
    """
    asked = asked._replace(rebalance=request.NONE)
    observed = locations.resolve(observed, asked)
    current = observed.layout
    # The entries of removal_policies were all dealt with at the time.
    restored = target.choose(model.Observed(
        locations.with_listed_zones(before, asked), last_properties={
            'removal_policies': [{'resource_list': list(asked.removals)}]}),
        asked).layout
    restored = restored._replace(members={
        name: _restored(member, current.members.get(name))
        for name, member in restored.members.items()})
    # Only those that were waiting before may be left on another revision.
    revised = revisions.hold_back(revisions.compare(restored, observed, asked),
                                  before.waiting, restored, observed, asked)
    if earlier is not None:
        revised = revisions.restore(revised, earlier._replace(
            layout=before._replace(
                waiting=before.waiting.intersection(restored.members))),
            observed)
    undone = {*revised.redefined, *(
        name for name, member in current.members.items()
        if name not in restored.members
        or member.zone != restored.members[name].zone)}
    return _assemble(
        asked, observed,
        target.Target(restored, dict.fromkeys(undone, _Cause.ROLLBACK)),
        revised)


def _restored(then: model.Member, now: Optional[model.Member]) -> model.Member:
    """Return a member as a rollback leaves it."""
    if now is None:
        return then.as_defined()._replace(health=model.Health.UNBUILT)
    if now.as_defined().zone == then.as_defined().zone and (
            now.defined_as or then.defined_as):
        return now._replace(temporary=False)
    if then.is_unzoned and now.zone == then.zone:
        # Taking back the zone that it has gained would only replace it again.
        return now
    return then._replace(health=now.health)


def resize(asked: request.Request, observed: model.Observed, size: int,
           spared: frozenset[int] = frozenset()) -> plans.Plan:
    """Return the plan for a scaling signal, which changes no survivor.

    The request is the last that succeeded. What a later one has stored stays,
    so that it can go on where it failed.
    """
    observed = _sparing(locations.resolve(observed, asked), spared)
    current = observed.layout
    asked = asked._replace(rebalance=request.STAY, keep_retired=True,
                           protected=asked.protected | current.protected)
    chosen = target.choose(
        observed._replace(layout=current._replace(
            asked_count=asked.asked_count, size=size)), asked)
    if outside := [name for name, cause in chosen.causes.items()
                   if cause is _Cause.BELOW_START_INDEX]:
        raise model.PlanError(
            f'A failed update has left {text.members(outside)} below '
            'start_index. Update the stack first.')
    chosen = chosen._replace(layout=chosen.layout._replace(
        bound_ids=current.bound_ids, list_lengths=current.list_lengths,
        customised=current.customised))
    return _assemble(asked, observed, chosen,
                     _survivors_as_they_are(chosen.layout, observed, asked))


def keep(asked: request.Request, observed: model.Observed,
         spared: frozenset[int] = frozenset(),
         leavers: model.Causes = model.EMPTY) -> plans.Plan:
    """Return the plan that leaves members as they are, but for repairs."""
    observed = _sparing(locations.resolve(observed, asked), spared)
    asked = asked._replace(rebalance=request.STAY)
    staying = [member for name, member in observed.layout.members.items()
               if name not in leavers]
    asked.spec.check_covered(staying)
    layout = observed.layout._replace(members={
        member.name: member for member in placement.number_within_zones(
            staying, staying, asked.start_index)})
    if leavers:
        layout = layout._replace(size=len(staying),
                                 asked_count=asked.asked_count)
    return _assemble(asked, observed, target.Target(layout, leavers),
                     _survivors_as_they_are(layout, observed, asked))


def drop_unbuilt(asked: request.Request, observed: model.Observed,
                 ) -> plans.Plan:
    """Return the plan that takes back what a scaling could not build."""
    members = observed.layout.members
    return keep(asked, observed, frozenset(members), {
        name: _Cause.NEVER_BUILT for name, member in members.items()
        if member.health is model.Health.UNBUILT})


def _sparing(observed: model.Observed, spared: frozenset[int],
             ) -> model.Observed:
    return observed._replace(spared=observed.spared | spared)


def _survivors_as_they_are(layout: model.Layout, observed: model.Observed,
                           asked: request.Request) -> revisions.Revised:
    revised = revisions.compare(layout, observed, asked)
    return revisions.hold_back(revised, revised.redefined, layout, observed,
                               asked)


def _assemble(asked: request.Request, observed: model.Observed,
              chosen: target.Target, revised: revisions.Revised,
              ) -> plans.Plan:
    """Return a plan, unless it would touch a member without a cause."""
    before, after = observed.layout.members, chosen.layout.members
    unexplained = [name for name, member in before.items()
                   if name not in chosen.causes
                   and (name not in after or after[name].zone != member.zone)]
    if unexplained:
        raise model.PlanError(
            f'Nothing in the request says that {text.members(unexplained)} '
            'should be deleted or moved, so nothing was changed.')
    plan = plans.Plan(asked, observed, chosen.layout, revised, chosen.causes,
                      chosen.unmatched)
    # Going on with an update may take a member down, so it needs a turn.
    resumed = {} if asked.is_signal else {
        name: (after[name], plan.definition(after[name]))
        for name in observed.cut_short.intersection(after)
        if name not in revised.redefined
        and name not in asked.spread_limits.held}
    return plan.with_definitions(resumed)._replace(causes={
        **dict.fromkeys(resumed, _Cause.CUT_SHORT),
        **dict.fromkeys(revised.redefined, _Cause.REDEFINED),
        **dict.fromkeys(plan.rebuilds(), _Cause.BROKEN),
        **dict.fromkeys(observed.remnants, _Cause.UNFINISHED_REMOVAL),
        **chosen.causes})
