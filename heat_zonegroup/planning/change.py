"""Make the plan for each kind of request: update, rollback or signal."""

from . import guards, model, plans, revisions, target
from .spec import request, text, zone_source

_Cause = model.Cause


def decide(asked: request.Request, observed: model.Observed) -> plans.Plan:
    """Return the plan that a request makes to a live group."""
    observed = observed._replace(
        layout=_with_listed_zones(observed.layout, asked))
    chosen = target.choose(observed, asked)
    revised = revisions.compare(chosen.layout, observed, asked)
    # Judged in full, as the members that wait will get the same in the end.
    guards.check(_assemble(asked, observed, chosen, revised))
    return _assemble(asked, observed, chosen, revisions.within_limits(
        revised, chosen.layout, observed, asked))


def roll_back(asked: request.Request, observed: model.Observed,
              before: model.Layout) -> plans.Plan:
    """Return the plan that restores the layout from before an update."""
    asked = asked._replace(rebalance=request.NONE)
    current = _with_listed_zones(observed.layout, asked)
    observed = observed._replace(layout=current)
    # The entries of removal_policies were all dealt with at the time.
    restored = target.choose(model.Observed(
        _with_listed_zones(before, asked), last_properties={
            'removal_policies': [{'resource_list': list(asked.removals)}]}),
        asked).layout
    restored = restored._replace(members={
        name: member if name in current.members
        else member._replace(health=model.Health.UNBUILT)
        for name, member in restored.members.items()})
    # Only those that were waiting before may be left on another revision.
    revised = revisions.hold_back(revisions.compare(restored, observed, asked),
                                  before.waiting, restored, observed, asked)
    undone = {*revised.redefined, *(
        name for name, member in current.members.items()
        if name not in restored.members
        or member.zone != restored.members[name].zone)}
    return _assemble(
        asked, observed,
        target.Target(restored, dict.fromkeys(undone, _Cause.ROLLBACK)),
        revised)


def resize(asked: request.Request, observed: model.Observed, size: int,
           ) -> plans.Plan:
    """Return the plan that a scaling signal makes: no survivor's."""
    current = observed.layout
    asked = asked._replace(rebalance=request.STAY)
    chosen = target.choose(
        observed._replace(layout=current._replace(
            asked_count=asked.asked_count, size=size)), asked)
    return _assemble(asked, observed, chosen,
                     _survivors_as_they_are(chosen.layout, observed, asked))


def drop_unbuilt(asked: request.Request, observed: model.Observed,
                 ) -> plans.Plan:
    """Return the plan that takes back what a scaling could not build."""
    members = observed.layout.members
    built = {name: member for name, member in members.items()
             if member.health is not model.Health.UNBUILT}
    asked = asked._replace(rebalance=request.STAY)
    layout = observed.layout._replace(members=built, size=len(built))
    return _assemble(
        asked, observed,
        target.Target(layout, dict.fromkeys(members.keys() - built.keys(),
                                            _Cause.NEVER_BUILT)),
        _survivors_as_they_are(layout, observed, asked))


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
    causes = {
        **dict.fromkeys(revised.redefined, _Cause.REDEFINED),
        **{name: _Cause.BROKEN for name, m in before.items() if not m.healthy},
        **dict.fromkeys(observed.remnants, _Cause.UNFINISHED_REMOVAL),
        **chosen.causes}
    return plans.Plan(asked, observed, chosen.layout, revised, causes,
                      chosen.unmatched)


def _with_listed_zones(current: model.Layout, asked: request.Request,
                       ) -> model.Layout:
    """Turn zones that were read from the zone property into listed names.

    The two differ where the property wraps zone_var, or a pool overrides it.
    """
    real_zone = asked.spec.real_zone
    members = dict(current.members)
    for name, member in current.members.items():
        if (member.zone is None or member.zone_index is not None
                or isinstance(asked.spec.zone_source, zone_source.FixedZone)
                or real_zone(name, member.zone) == member.zone):
            continue
        matches = {zone for zone in asked.zones.listed
                   if real_zone(name, zone) == member.zone}
        if len(matches) != 1:
            raise model.PlanError(
                f'Cannot tell which listed zone member {name} is in: '
                f'{len(matches)} of them would give it the '
                f'{asked.spec.zone_property} that it has. List exactly one '
                'that does.')
        members[name] = member._replace(zone=matches.pop())
    return current._replace(members=members)
