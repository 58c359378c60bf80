"""The OS::Contrib::ZonedResourceGroup plugin for OpenStack Heat.

Import siblings as modules (``from . import schema``), never names from them.
Heat's loader keeps its modules out of ``sys.modules``, so the other form
would run a module a second time and duplicate its classes.
"""

import sys

TYPE_NAME = 'OS::Contrib::ZonedResourceGroup'

# Heat imports every module on a plugin's path, and one failure stops it. It
# first runs this file outside sys.modules, where an import would confuse it.
if 'heat.engine' in sys.modules and __name__ in sys.modules:
    from .internals import compatibility
    if compatibility.missing():
        from . import unsupported  # noqa: F401
        __path__ = []


def resource_mapping() -> dict[str, type]:
    # Imported here, so that planning can be used without Heat.
    from .internals import compatibility
    if missing := compatibility.missing():
        from . import unsupported
        return {TYPE_NAME: unsupported.resource_class(missing)}

    from . import resource
    from .internals import dry_run, fixes, policy, signals, type_change
    fixes.apply()
    signals.reach_failed_groups()
    dry_run.mend()
    policy.register(TYPE_NAME)
    # Done here, so that with two installed copies the one that Heat
    # registers last, and therefore uses, is also the substitute.
    type_change.allow(resource.ZonedResourceGroup)
    return {TYPE_NAME: resource.ZonedResourceGroup}
