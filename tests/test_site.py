"""The built site: links lead somewhere, mathematics renders, and nothing is fetched."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser
ROOT = Path(__file__).parent.parent
SITE = ROOT / "_docs"
PROSE = """() => {
  const main = document.querySelector('main').cloneNode(true);
  main.querySelectorAll('.katex, pre, code, .cell-output').forEach(e => e.remove());
  return main.textContent;
}"""


@pytest.fixture
def site():
    assert (SITE / "index.html").exists(), "run `make docs` first"
    handler = partial(SimpleHTTPRequestHandler, directory=SITE)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def leads_somewhere(link):
    parts = urlsplit(link)
    target = SITE / unquote(parts.path).lstrip("/")
    target = target / "index.html" if target.is_dir() else target
    if target.suffix == ".ipynb" or not target.is_file():
        return False
    anchor = f'id="{unquote(parts.fragment)}"'
    return not parts.fragment or anchor in target.read_text(encoding="utf-8")


def test_every_page(site, page):
    pages = [path.relative_to(SITE).as_posix() for path in SITE.rglob("*.html")]
    assert len(pages) == len(list(ROOT.glob("nbs/**/[!.]*.ipynb")))
    faults, links = [], {}
    page.on("request", lambda r: r.url.startswith(site) or faults.append(r.url))
    page.on("response", lambda r: r.status < 400 or faults.append(r.url))
    for name in pages:
        page.goto(site + name)
        for link in page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)"):
            links.setdefault(link, name)
        broken = page.locator(
            ".math:not(:has(.katex)), .katex-error, .katex [style*='#cc0000']"
        )
        raw = re.findall(r"\$\$|\\[a-z]{2,}|\$[^$\s]*[_^]", page.evaluate(PROSE))
        faults += [f"{name}: {text}" for text in broken.all_text_contents() + raw]
    inside = [link for link in links if link.startswith(site)]
    faults += [f"{links[link]}: {link}" for link in inside if not leads_somewhere(link)]
    faults += [
        f"nothing links to {name}"
        for name in pages
        if site + name not in links and "index" not in name
    ]
    assert not faults, "\n".join(sorted(set(faults)))


def test_search_finds_a_chapter(site, page):
    page.goto(site)
    page.locator("#quarto-search button").first.click()
    page.locator("input.aa-Input").fill("Bartlett")
    expect(page.locator(".aa-Panel")).to_contain_text("The population layer")
