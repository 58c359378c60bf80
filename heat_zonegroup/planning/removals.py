"""Work out whom the entries of removal_policies name.

An entry is matched once, in the update that brings it. Addresses and server
names are reused, so matching it again could take a member that came later.
"""

from typing import NamedTuple

from . import model
from .spec import request, text


class Removals(NamedTuple):
    retired: frozenset[int]
    bound_ids: dict[str, int]
    # The new entries that identify no member.
    unmatched: tuple[str, ...]


def new_entries(observed: model.Observed, asked: request.Request) -> list[str]:
    """Return the entries that are neither a member's name nor seen before."""
    layout = observed.layout
    seen = {*layout.bound_ids,
            *request.removal_entries(observed.last_properties)}
    return [entry for entry in asked.removals if entry not in seen
            and text.number(entry) not in layout.members
            and text.number(entry) not in layout.retired]


def resolve(observed: model.Observed, asked: request.Request) -> Removals:
    """Return the names that are retired once the request is applied."""
    known_ids = dict(observed.layout.bound_ids)
    unmatched = []
    for entry in new_entries(observed, asked):
        names = observed.matches.get(entry, frozenset())
        if len(names) > 1:
            raise model.PlanError(
                f'removal_policies: "{entry}" matches {text.members(names)}. '
                'Give the name or the ID of each one that should go.')
        if names:
            known_ids[entry], = names
        else:
            unmatched.append(entry)

    bound_ids = {entry: known_ids[entry] for entry in asked.removals
                 if entry in known_ids}
    names_given = (bound_ids.get(entry, text.number(entry))
                   for entry in asked.removals)
    retired = {name for name in names_given if name is not None}
    if asked.keep_retired:
        retired |= observed.layout.retired
    return Removals(frozenset(retired), bound_ids, tuple(unmatched))


def check_nobody_goes_instead(removals: Removals, current: model.Layout,
                              causes: model.Causes) -> None:
    """Refuse to delete a healthy member in place of a mistyped one."""
    in_use = model.Health.HEALTHY, model.Health.STOPPED
    unnamed = [name for name, cause in causes.items()
               if cause is not model.Cause.NAMED
               and current.members[name].health in in_use
               and not current.members[name].temporary]
    if removals.unmatched and unnamed:
        entries = text.listing(f'"{entry}"' for entry in removals.unmatched)
        raise model.PlanError(
            f'removal_policies: no member matches {entries}, and this update '
            f"would delete {text.members(unnamed)} instead. Give a member's "
            'name or ID, or the name or ID of a server in it, or drop the '
            'entry.')
