"""A real `serve`, with its worker, and a real browser."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.installation import new_installation
from tests.made_up import clinic_csv

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=15_000)


@pytest.fixture(scope="package")
def browser():
    names = (os.environ.get("BAYESIDE_BROWSER", ""), "chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("No browser: install Chromium (apt install chromium), or set BAYESIDE_BROWSER to Chrome's path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="package")
def site(browser, tmp_path_factory):
    with new_installation(tmp_path_factory.mktemp("site")) as installation, installation.serving() as server:
        installation.address, installation.password = server.address, re.search(r"password (\S+)", server.printed)[1]
        yield installation


@pytest.fixture
def page(browser, site):
    """Logged in. A script error, a breach of the content policy, or a request to another host fails the test."""
    with browser.new_context(base_url=site.address, viewport={"width": 1366, "height": 850}) as context:
        context.set_default_timeout(15_000)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda request: request.url.startswith(site.address) or faults.append(request.url))
        page.on("response", lambda response: response.status < 500 or faults.append(response.url))
        page.goto("/")
        page.get_by_label("Username").fill("admin")
        page.locator("#id_password").fill(site.password)
        page.get_by_role("button", name="Log in").click()
        page.wait_for_url("**/admin/")
        yield page
        assert not faults


@pytest.fixture
def clinic(page, site, saved, request):
    """Its card on the home page."""
    code = request.node.name[5:25]
    site.command("import_cases", code, saved(clinic_csv()), "--create")
    page.add_init_script(
        "addEventListener('click', (e) => e.detail && (sessionStorage.clicks = +(sessionStorage.clicks ?? 0) + 1))"
    )
    page.goto("/")
    return page.get_by_role("region", name=code)


def clicks(page):
    return int(page.evaluate("sessionStorage.clicks"))
