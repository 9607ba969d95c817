from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def add_team_webhook(label_studio):
    """Gives a project a webhook of the team's own, for all actions. Returns the list of what it receives."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Receiver) as receiver:
        receiver.bodies = []
        Thread(target=receiver.serve_forever, daemon=True).start()

        def add(project):
            hook = {"project": project.id, "url": f"http://127.0.0.1:{receiver.server_port}/events"}
            label_studio.call("POST", "/api/webhooks/", {**hook, "send_for_all_actions": True})
            return receiver.bodies

        yield add
        receiver.shutdown()
