"""What a simulated server tells Heat. It runs none of its scripts.

It reports success at once, unless the name of its image starts with "sick",
when it reports failure, or with "silent", when the answer is left to the user.
"""

import re
from typing import Any
from urllib import parse

import requests

from tools.sandbox import simulator


def boot(server: simulator.Thing, user_data: str, heat_url: str) -> None:
    """Signal each of the sandbox's wait handles that the user data names."""
    status = 'FAILURE' if _is(server, 'sick') else 'SUCCESS'
    origin = parse.urljoin(heat_url, '/')
    for url in set(re.findall(rf'''{re.escape(origin)}[^\s'"]+''', user_data)):
        if '/waitcondition/' in url:
            _send(server, 'PUT', url, {'Status': status, 'Reason': 'Simulated',
                                       'UniqueId': server.id, 'Data': ''})
        elif url.endswith('/signal'):
            _send(server, 'POST', url, {'status': status, 'id': server.id})


def deploy(server: simulator.Thing, signal_url: str) -> None:
    """Report the outcome of a software deployment."""
    _send(server, 'POST', signal_url, {
        'deploy_status_code': int(_is(server, 'sick')),
        'deploy_stdout': '', 'deploy_stderr': ''})


def _is(server: simulator.Thing, kind: str) -> bool:
    return str(server.properties.get('image')).startswith(kind)


def _send(server: simulator.Thing, method: str, url: str,
          body: dict[str, Any]) -> None:
    if not _is(server, 'silent'):
        with requests.Session() as http:
            http.trust_env = False
            http.request(method, url, json=body).raise_for_status()
