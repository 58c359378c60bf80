"""A stand-in for Neutron, in which every collection is empty.

Nova asks for a server's ports even if the server has no network.
"""

import http
import http.server
import json
import socketserver
import urllib.parse

from tools.cloud import layout


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        path = urllib.parse.urlsplit(self.path).path.removesuffix('.json')
        parts = path.strip('/').split('/')
        if len(parts) == 1:
            url = f'http://{self.headers["Host"]}/v2.0/'
            self._answer({'versions': [{
                'id': 'v2.0',
                'status': 'CURRENT',
                'links': [{'rel': 'self', 'href': url}],
            }]})
        elif len(parts) == 2:
            self._answer({parts[1].replace('-', '_'): []})
        else:
            self.send_error(http.HTTPStatus.NOT_FOUND)

    def log_message(self, format: str, *args: object) -> None:
        """Stay out of the output of the command."""

    def _answer(self, document: object) -> None:
        body = json.dumps(document).encode()
        self.send_response(http.HTTPStatus.OK)
        self.send_header('Content-Type', 'application/json')
        self.send_header('Content-Length', str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, cloud: layout.Layout) -> None:
        super().__init__((layout.HOST, cloud.ports['network']), _Handler)
