"""Drive a simulator file in a browser, for the tests and the benchmarks."""

import numpy as np

import marketlit
from marketlit.conjoint.market.anonymity import safe_segments
from marketlit.conjoint.market.controls import controls
from marketlit.conjoint.market.options import labelled, space_of

CURVE_DRAWN = "document.getElementById('curve').ariaBusy === 'false'"


def opened(page, market, path, **options):
    """Write a market's simulator and open it, with the network off."""
    marketlit.report(market, path, **options)
    page.context.set_offline(True)
    page.goto(path.as_uri())
    page.wait_for_selector("#shares .share")


def random_markets(market, count, seed):
    """Markets of two to five products. The first two keep their names, and so any
    constants, and an amount may fall between the tested ones."""
    rng, coding = np.random.default_rng(seed), market.coding
    pool = space_of(market.fit.study).products(2000, rng)
    for _ in range(count):
        profiles = rng.choice(pool, rng.integers(2, 6), replace=False)
        for a, attribute in enumerate(coding.attributes):
            if attribute.name == "price" and not np.isnan(profiles[0, a]):
                profiles[0, a] = rng.uniform(
                    np.nanmin(pool[:, a]), np.nanmax(pool[:, a])
                )
        names = [*market.products.index[:2], "new 1", "new 2", "new 3"]
        yield labelled(coding, profiles).set_axis(names[: len(profiles)])


def misses(page, market, segments=None, count=20):
    """By segment and market: the page's largest errors in a share and in a limit."""
    splits = safe_segments(market, segments).values()
    parts = [market, *(part for split in splits for part in split.values())]
    basis, found = np.eye(len(market.coding.columns)), []
    for number, part in enumerate(parts):
        for products in random_markets(market, count, number):
            other = part.with_products(products)
            given = [number, controls(other, basis)["products"]]
            shown = page.evaluate("([n, products]) => simulate(n, products)", given)
            table = other.shares()
            theirs = [[row.get(name, np.nan) for name in table] for row in shown]
            assert np.array_equal(np.isnan(theirs), table.isna())
            away = 100 * np.nan_to_num(np.abs(table.to_numpy() - theirs))
            found.append([away[:, 0].max(), away[:, 1:].max()])
    return np.reshape(found, (len(parts), count, 2))


def milliseconds(page):
    """Change the first product's last number: the time to the shares, and the curve."""
    return page.evaluate(f"""async () => {{
        const input = [...document.querySelectorAll(".card input[type=number]")][0];
        input.value = +input.min + Math.random() * (input.max - input.min);
        const start = performance.now();
        input.dispatchEvent(new Event("change"));
        const shares = performance.now() - start;
        while (!({CURVE_DRAWN})) await new Promise(resume => setTimeout(resume));
        return [shares, performance.now() - start];
    }}""")
