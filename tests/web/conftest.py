"""Real servers, each in a process of its own on loopback, and a real browser."""

import json
import re
import secrets
import shutil
import threading
from contextlib import closing, contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from typing import Any, NamedTuple

import pytest
from playwright.sync_api import sync_playwright

from pipeline.db.server.connection import Connection
from tests.conftest import drop
from tests.crawl import Crawl, wait_until


class Answer(NamedTuple):
    status: int
    headers: Any
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Served:
    def __init__(self, crawl, process):
        self.crawl, self.process, self.log = crawl, process, []
        for line in process.stdout:
            self.log.append(line)
            if found := re.search(r"Serving on (http://127.0.0.1:(\d+))/", line):
                self.url, self.port = found[1], int(found[2])
                threading.Thread(target=self.log.extend, args=[process.stdout], daemon=True).start()
                return
        raise AssertionError(self.log)

    def ask(self, path, body=None, **headers):
        """A body that is a dict goes as JSON."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=90)) as connection:
            sent = json.dumps(body) if isinstance(body, dict) else body
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request("GET" if body is None else "POST", path, sent, named)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())

    def await_health(self):
        wait_until(lambda: self.ask("/healthz").status == 200, 180)


@contextmanager
def serving(crawl, *flags):
    with crawl.start("serve", "--port", "0", *flags) as process:
        yield Served(crawl, process)


@contextmanager
def lasting_crawl(server, **options):
    """For a module's tests to share."""
    database = replace(server, name=f"gather_dedup_test_{secrets.token_hex(6)}")
    with Connection(server) as connection:
        connection.rows(f"CREATE DATABASE {database.name}")
    try:
        yield Crawl(database, **options)
    finally:
        drop(database)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not path:
        pytest.skip("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def new_page(browser):
    """Any breach of the content security policy, or error in a script, fails the test."""
    pages, faults = [], []

    def make(width=1280, locale="en-GB"):
        page = browser.new_page(viewport={"width": width, "height": 800}, locale=locale)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("pageerror", faults.append)
        pages.append(page)
        return page

    yield make
    for page in pages:
        page.close()
    assert faults == []


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
