"""The OS::Contrib::ZonedResourceGroup plugin for OpenStack Heat.

Import siblings as modules (``from . import live``), never names from them.
Heat's loader keeps its modules out of ``sys.modules``, so the other form
would run a module a second time and duplicate its classes.
"""
