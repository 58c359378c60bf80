"""What the plugin needs of Heat beyond its interface for plugins.

This module imports none of it, so that it can say what is missing. Tests
check that the table covers every private name that the package uses.
"""

import functools
import inspect
from typing import Any, Optional

_GROUP = 'heat.engine.resources.openstack.heat.resource_group:ResourceGroup'

# Each name, with the arguments that it must take first; None is no function.
NEEDED: dict[str, Optional[str]] = {
    f'{_GROUP}._add_event': 'self action status reason',
    f'{_GROUP}._add_output_defns_to_template': 'self tmpl resource_names',
    f'{_GROUP}._attribute_output_name': 'self attr_path',
    f'{_GROUP}._child_nested_depth': 'self',
    f'{_GROUP}._current_skiplist': 'self',
    f'{_GROUP}._needs_update': 'self after before after_props',
    f'{_GROUP}._nested_output_defns':
        'self resource_names get_attr_fn get_res_fn',
    f'{_GROUP}._parse_nested_stack':
        'self stack_name child_template child_params',
    f'{_GROUP}._resolve_attribute': 'self name',
    f'{_GROUP}._resource_names': 'self size',
    f'{_GROUP}._store_with_lock': 'self rs lock',
    f'{_GROUP}._try_rollback': 'self',
    f'{_GROUP}._update_timeout': 'self batch_cnt pause_sec',
    f'{_GROUP}.update_convergence': 'self template_id new_requires engine_id',
    f'{_GROUP}.update_template_diff_properties':
        'self after_props before_props',
    'heat.common.context:RequestContext': None,
    'heat.common.crypt:decrypted_dict': 'data',
    'heat.common.service_utils:engine_alive': 'context engine_id',
    'heat.db.api:get_engine': '',
    'heat.db.models:Event.physical_resource_id': None,
    'heat.db.models:RawTemplate.environment': None,
    'heat.db.models:Resource.current_template_id': None,
    'heat.db.models:Resource.rsrc_prop_data_id': None,
    'heat.db.models:ResourcePropertiesData.encrypted': None,
    'heat.db.models:Stack.parent_resource_name': None,
    'heat.db.models:SyncPoint.atomic_key': None,
    'heat.engine.check_resource:CheckResource._stale_resource_needs_retry':
        'self cnxt rsrc prev_template_id',
    'heat.engine.constraints:AllowedValues._is_valid':
        'self value schema context',
    'heat.engine.hot.functions:Yaql._parse': 'self expression',
    'heat.engine.parent_rsrc:ParentResourceProxy._stack': 'self',
    'heat.engine.resources.openstack.heat.none_resource:NoneResource': None,
    'heat.engine.resources.openstack.neutron.port:Port.restore_prev_rsrc':
        'self convergence',
    'heat.engine.resources.openstack.nova.server:Server.calculate_networks':
        'self old_nets new_nets ifaces security_groups',
    'heat.engine.resources.volume_base:BaseVolume': None,
    'heat.engine.stack:ConvergenceNode.rsrc_id': None,
    'heat.engine.stack:Stack._explicit_dependencies': 'self',
    'heat.engine.stack:Stack.converge_stack': 'self template action',
    'heat.engine.stack:Stack.convergence_dependencies': None,
    'heat.engine.stack:Stack.db_active_resources_get': 'self',
    'heat.engine.stack:Stack.db_resource_get': 'self name',
    'heat.engine.stack:Stack.mark_complete': 'self',
    'heat.engine.stack:Stack.resource_by_refid': 'self refid',
    'heat.engine.stack:Stack.store': 'self backup exp_trvsl',
    'heat.engine.sync_point:create':
        'context entity_id traversal_id is_update stack_id',
    'heat.engine.sync_point:update_input_data':
        'context entity_id current_traversal is_update atomic_key input_data',
    'heat.engine.update:StackUpdate.preview': 'self',
    'heat.objects.raw_template:RawTemplate.create': 'context values',
    'heat.objects.raw_template:RawTemplate.delete': 'context template_id',
    'heat.objects.resource:Resource.purge_deleted': 'context stack_id',
    'heat.policies.resource_types:resource_types_policies': None,
    'heat.rpc.worker_client:WorkerClient.check_resource':
        'self ctxt resource_id current_traversal data is_update '
        'adopt_stack_data converge',
    'heat.scaling.cooldown:CooldownMixin._check_scaling_allowed':
        'self cooldown',
    'heat.scaling.cooldown:CooldownMixin._finished_scaling':
        'self cooldown cooldown_reason',
    'heat.scaling.scalingutil:calculate_new_capacity':
        'current adjustment adjustment_type min_adjustment_step minimum '
        'maximum',
    'heat.scaling.template:make_template': 'resource_definitions',
}


def missing() -> list[str]:
    """Return what this Heat lacks, or has with other arguments."""
    return [name for name, arguments in NEEDED.items()
            if not _has(name, arguments) and not _has(
                name.replace('heat.db.', 'heat.db.sqlalchemy.'), arguments)]


def _has(name: str, arguments: Optional[str]) -> bool:
    module, _, path = name.partition(':')
    package, _, last = module.rpartition('.')
    try:
        # As "from package import module" does. Heat's own resource modules are
        # not in sys.modules either, so any other way would duplicate them.
        found: Any = functools.reduce(getattr, [last, *path.split('.')],
                                      __import__(package, fromlist=[last]))
    except (ImportError, AttributeError):
        return False
    if arguments is None:
        return True
    wanted = arguments.split()
    return list(inspect.signature(found).parameters)[:len(wanted)] == wanted
