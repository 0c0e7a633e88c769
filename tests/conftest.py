import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def outside():
    """The folder of real files that we may read but not distribute."""
    if not (folder := os.environ.get("MARKETLIT_TEST_DATA")):
        pytest.skip("MARKETLIT_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture
def page():
    """A Chromium tab that can reach nothing but this machine."""
    from playwright.sync_api import sync_playwright

    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "install Chromium, or set CHROMIUM to its path"
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[offline])
        yield browser.new_page(viewport={"width": 1400, "height": 1000})
        browser.close()
