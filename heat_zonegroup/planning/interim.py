"""What a member holds while it waits for its turn in a rollout.

It keeps its old definition, but a changed template file reaches every member
in the first step, and that file may take other parameters.
"""

from . import model, recipe, text


def definition(member_recipe: recipe.Recipe, member: model.Member,
               old: recipe.Definition) -> recipe.Definition:
    """Return an old definition without the properties that are gone."""
    gone = _gone(member_recipe, member, old)
    if not gone:
        return old
    return {**old, 'properties': {
        key: value for key, value in old['properties'].items()
        if key not in gone}}


def check(member_recipe: recipe.Recipe, member: model.Member,
          old: recipe.Definition) -> None:
    """Refuse to let a member wait without a property that it needs."""
    schema = member_recipe.schema
    if old['type'] != member_recipe.resource_type:
        return
    added = set(member_recipe.values_in(member.zone))
    if member.zone and member_recipe.zone_property in schema.properties:
        added.add(member_recipe.zone_property)
    added.difference_update(old.get('properties') or ())
    # A default would stand in for a renamed property, and change the member.
    if not _gone(member_recipe, member, old):
        added &= schema.required
    if added:
        raise model.PlanError(
            f'Member {member.name} must wait for its turn, but the new '
            f'{member_recipe.resource_type} needs '
            f'{text.listing(sorted(added))} at once. Change its parameters '
            'in an update of their own, with no move and no rolling_update.')


def _gone(member_recipe: recipe.Recipe, member: model.Member,
          old: recipe.Definition) -> set[str]:
    schema = member_recipe.schema
    if not schema.checked or old['type'] != member_recipe.resource_type:
        return set()
    return set(old.get('properties') or ()).difference(
        schema.properties, member_recipe.values_in(member.zone))
