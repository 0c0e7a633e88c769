"""Every widget responds in a real JupyterLab, and shows users' labels as text."""

import os
import secrets
import socket
import subprocess
import sys
import time

import examples
import nbformat
import pytest
from playwright.sync_api import expect

import marketlit

SETUP = f"""
import pandas as pd
from marketlit import conjoint, demand, load, piles
saved = lambda kind: load(f"{examples.SAVED.as_posix()}/format1/{{kind}}.nc")
brands = {examples.LABELS[:3]}
products = pd.DataFrame({{"<b>brand": brands, "roast": "dark", "price": 8}})
"""
WIDGETS = {
    "conjoint.explore_market": 'conjoint.Market(saved("hb"), products)',
    "conjoint.explore_respondents": 'saved("hb")',
    "conjoint.explore_svm": 'saved("svm")',
    "demand.explore_basket": 'saved("sequential")',
    "demand.explore_prices": 'saved("sequential")',
    "piles.explore": 'saved("scan")',
}


def test_no_widget_is_left_out():
    assert set(WIDGETS) == {
        f"{family}.{name}"
        for family in ("conjoint", "demand", "piles")
        for name in getattr(marketlit, family).__all__
        if name.startswith("explore")
    }


@pytest.fixture
def lab(tmp_path):
    """JupyterLab on loopback; yields the address of a notebook of all the widgets."""
    sources = [SETUP, *(f"{name}({data})" for name, data in WIDGETS.items())]
    notebook = nbformat.v4.new_notebook(
        cells=list(map(nbformat.v4.new_code_cell, sources))
    )
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "python3"}
    nbformat.write(notebook, tmp_path / "widgets.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = secrets.token_hex()
    options = f"""--no-browser --allow-root --ip=127.0.0.1 --port={port}
        --ServerApp.port_retries=0 --IdentityProvider.token={token}
        --LabApp.expose_app_in_browser=True --LabApp.news_url=None
        --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate
        --LabApp.extension_manager=readonly"""
    command = [sys.executable, "-m", "jupyterlab", *options.split()]
    env = os.environ | {"JUPYTER_CONFIG_DIR": str(tmp_path / "config")}
    with subprocess.Popen(command, cwd=tmp_path, env=env) as server:
        try:
            for _ in range(400):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.25)
            yield f"http://127.0.0.1:{port}/lab/tree/widgets.ipynb?token={token}"
        finally:
            server.terminate()


def move_a_control(widget):
    """Step the first slider, or else choose another entry of the first list."""
    if (handles := widget.locator(".noUi-handle")).count():
        at_end = handles.first.evaluate("h => +h.ariaValueNow >= +h.ariaValueMax")
        handles.first.press("ArrowLeft" if at_end else "ArrowRight")
    else:
        menu = widget.locator("select").first
        menu.select_option(index=0 if menu.evaluate("m => m.selectedIndex") else 1)


@pytest.mark.browser
def test_each_widget_redraws(lab, page, tmp_path):
    # Tall, because JupyterLab draws only the cells that are in view.
    page.set_viewport_size({"width": 1300, "height": 6000})
    page.set_default_timeout(240_000)
    page.goto(lab)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget"
        "?.sessionContext?.session?.kernel?.status === 'idle'"
    )
    page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
    widgets = page.locator(".marketlit-widget")
    expect(widgets).to_have_count(len(WIDGETS), timeout=240_000)
    for widget in widgets.all():
        result = widget.locator(".marketlit-result").element_handle()
        page.wait_for_function("r => r.querySelector('img, table')", arg=result)
        before = result.inner_html()
        move_a_control(widget)
        changed = "([r, before]) => r.innerHTML !== before"
        page.wait_for_function(changed, arg=[result, before], timeout=60_000)
        assert result.query_selector("img, table"), result.inner_text()
    page.screenshot(path=tmp_path / "widgets.png")
    assert not widgets.locator("script, mjx-container, img[src=x]").count()
    assert "$5 to $10" in "".join(widgets.all_inner_texts())
