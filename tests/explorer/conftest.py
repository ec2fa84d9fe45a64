"""A running explorer, a client for its requests, and its page in Chromium."""

import contextlib
import http.client
import json
import os
import shutil
import subprocess
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 120
expect.set_options(timeout=1000 * PATIENCE)


class Explorer:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().strip()
        parts = urlsplit(self.address)
        self.port = parts.port
        self.token = parse_qs(parts.query)["token"][0]

    def send(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method, path, body, headers or {})
        return connection.getresponse()

    def post(self, name, request, headers=None):
        body = request if isinstance(request, bytes) else json.dumps(request).encode()
        return self.send("POST", f"/{self.token}/{name}", body, headers)

    def frames(self, name, request):
        """Each frame's header, with its arrays under their names."""
        with self.post(name, request) as response:
            assert response.status == 200, response.read()
            for line in response:
                if line.strip():
                    frame = json.loads(line)
                    arrays = frame.pop("arrays")
                    yield frame | {
                        each["name"]: np.frombuffer(response.read(each["bytes"]), each["type"])
                        for each in arrays
                    }

    def ask(self, name, request):
        *_, last = self.frames(name, request)
        assert "error" not in last, last["error"]
        return last

    def refusal(self, name, request, status=400):
        with self.post(name, request) as response:
            assert response.status == status
            return json.load(response)["error"]


@pytest.fixture(scope="session")
def start_explorer(program):
    @contextlib.contextmanager
    def start(*arguments, env=None, browser=False, program=program):
        command = [program, "explore", *map(str, arguments), *([] if browser else ["--no-browser"])]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | (env or {})
        ) as process:
            try:
                yield Explorer(process)
            finally:
                process.terminate()
            assert process.wait(PATIENCE) == 0

    return start


@pytest.fixture(scope="session")
def explorer(start_explorer):
    with start_explorer() as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    with sync_playwright() as playwright:
        # Without a GPU, Chromium would emulate one at several times the cost.
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """Motions begin paused, as for a user who asks for less motion."""
    troubles = []
    opened = browser.new_page(viewport={"width": 1200, "height": 800}, reduced_motion="reduce")
    opened.set_default_timeout(1000 * PATIENCE)
    opened.on("pageerror", lambda error: troubles.append(error.stack))
    opened.on("dialog", lambda dialog: troubles.append(dialog.message))
    opened.on("request", lambda request: troubles.extend(foreign(request.url)))
    yield opened
    opened.close()
    assert not troubles


def foreign(url):
    return [] if url.startswith(("http://127.0.0.1:", "data:")) else [url]
