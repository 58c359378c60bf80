"""The sandbox's signal URLs and guests."""

import requests

from tests.functional import base, shared
from tools import stacks


def waiting_server(image, handle_type, user_data):
    return base.template({
        'handle': {'type': handle_type},
        'script': {'type': 'OS::Heat::SoftwareConfig',
                   'properties': {'config': user_data}},
        'server': base.server(image=image, user_data_format='RAW',
                              user_data={'get_resource': 'script'}),
        'wait': {'type': 'OS::Heat::WaitCondition', 'properties': {
            'handle': {'get_resource': 'handle'}, 'timeout': base.TIMEOUT}}})


NATIVE = 'OS::Heat::WaitConditionHandle', {'get_attr': ['handle', 'curl_cli']}
PRESIGNED = 'OS::Heat::UpdateWaitConditionHandle', {'get_resource': 'handle'}


class SignalTest(base.SandboxTest):

    def test_both_urls_of_a_policy_scale_the_group(self):
        http = requests.Session()
        self.addCleanup(http.close)
        http.trust_env = False
        for url in 'alarm_url', 'signal_url':
            self.create(base.group(
                1, max_size=2, beside=shared.scaling_policy(1),
                outputs={'url': {'get_attr': ['policy', url]}}))
            http.post(self.stack.outputs()['url']).raise_for_status()
            stacks.wait_until(lambda: self.stack.events('policy')[2:])
            self.assertPlaced('0:az1 1:az2')

    def test_a_guest_reports_to_either_kind_of_wait_handle(self):
        for handle in NATIVE, PRESIGNED:
            self.create(waiting_server('linux', *handle))
            self.create(waiting_server('sick', *handle), expect=None)
            self.assertIn('WaitConditionFailure',
                          self.stack.wait('CREATE_FAILED'))

    def test_a_wait_condition_does_not_wait_for_a_replacement(self):
        self.create(waiting_server('linux', *NATIVE))
        replaced = waiting_server('silent', *NATIVE)
        replaced['resources']['server']['properties'][
            'image_update_policy'] = 'REPLACE'
        self.update(replaced)
        self.assertEqual(1, len(self.destroyed()))

    def test_a_guest_answers_a_deployment_by_either_transport(self):
        for transport in 'CFN_SIGNAL', 'HEAT_SIGNAL':
            self.create(base.template({
                'server': base.server(user_data_format='SOFTWARE_CONFIG'),
                'config': {'type': 'OS::Heat::StructuredConfig',
                           'properties': {'config': {'role': 'web'}}},
                'run': {'type': 'OS::Heat::StructuredDeployment',
                        'properties': {'server': {'get_resource': 'server'},
                                       'config': {'get_resource': 'config'},
                                       'signal_transport': transport}},
            }, {'code': {'get_attr': ['run', 'deploy_status_code']}}))
            self.assertEqual({'code': 0}, self.stack.outputs())
