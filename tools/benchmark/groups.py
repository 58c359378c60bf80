"""The same group of servers, written in each way that is compared."""

from collections.abc import Sequence
import json
from typing import Any, NamedTuple, Optional

from tools import stacks

STOCK, ZONED, WORKAROUND = ('stock', 'zoned', 'workaround')


class Group(NamedTuple):
    size: int
    zones: Sequence[str] = ('az1', 'az2', 'az3')
    template_members: bool = False
    user_data: str = 'first'
    batch_size: Optional[int] = None
    boot_seconds: int = 0
    file_revision: int = 0
    removed: Sequence[int] = ()
    rebalance: str = 'none'
    scalable: bool = False

    def request(self, contender: str) -> dict[str, Any]:
        """Return the arguments of a stack create or update."""
        resources = {'group': self._group(contender)}
        if self.scalable:
            resources['grow'] = {
                'type': 'OS::Heat::ScalingPolicy',
                'properties': {
                    'auto_scaling_group_id': {'get_resource': 'group'},
                    'adjustment_type': 'change_in_capacity',
                    'scaling_adjustment': 1}}
        return {
            'template': {
                'heat_template_version': 'rocky',
                'resources': resources,
                'outputs': {
                    'ids': {'value': {'get_attr': ['group', 'refs']}}}},
            'files': {'member.yaml': json.dumps(self._member(contender))}}

    def _group(self, contender: str) -> dict[str, Any]:
        member = self._server('web%index%', self.user_data)
        if self.template_members or contender == WORKAROUND:
            member = {'type': 'member.yaml', 'properties': {
                'index': '%index%', 'user_data': self.user_data}}
            if contender != ZONED:
                member['properties']['zones'] = list(self.zones)
        if self.scalable and contender != ZONED:
            if self.template_members:
                # An AutoScalingGroup's members have no index.
                member['properties']['index'] = 0
            return {'type': 'OS::Heat::AutoScalingGroup', 'properties': {
                'desired_capacity': self.size, 'min_size': 0,
                'max_size': 2 * self.size, 'resource': member}}

        properties = {'count': self.size, 'resource_def': member,
                      'removal_policies': [
                          {'resource_list': list(self.removed)}]}
        group = {'type': stacks.STOCK_GROUP, 'properties': properties}
        if contender == ZONED:
            group['type'] = stacks.ZONED_GROUP
            properties['availability_zones'] = list(self.zones)
            properties['rebalance'] = self.rebalance
            if self.scalable:
                properties['max_size'] = 2 * self.size
        if self.batch_size:
            group['update_policy'] = {
                'rolling_update': {'max_batch_size': self.batch_size}}
        return group

    def _server(self, name: Any, user_data: Any) -> dict[str, Any]:
        return {'type': 'OS::Nova::Server', 'properties': {
            'name': name, 'flavor': 'small', 'image': 'linux',
            'user_data': user_data,
            'metadata': {'boot_seconds': self.boot_seconds}}}

    def _member(self, contender: str) -> dict[str, Any]:
        """Return a member template; a stock group's looks up its own zone."""
        parameters = {'index': {'type': 'number'},
                      'user_data': {'type': 'string'}}
        server = self._server(
            {'str_replace': {'template': 'webN',
                             'params': {'N': {'get_param': 'index'}}}},
            {'get_param': 'user_data'})
        server['properties']['metadata']['file'] = self.file_revision
        zone: dict[str, Any] = {'get_param': 'availability_zone'}
        if contender == ZONED:
            parameters['availability_zone'] = {'type': 'string'}
        else:
            parameters['zones'] = {'type': 'comma_delimited_list'}
            zone = {'yaql': {
                'expression': '$.data.zones[$.data.i mod len($.data.zones)]',
                'data': {'zones': {'get_param': 'zones'},
                         'i': {'get_param': 'index'}}}}
        server['properties']['availability_zone'] = zone
        return {'heat_template_version': 'rocky', 'parameters': parameters,
                'resources': {'server': server}}
