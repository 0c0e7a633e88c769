"""Print the site's sidebar, as Quarto options, from the folders of nbs/."""

import json
from pathlib import Path

NBS = Path(__file__).resolve().parent.parent / "nbs"
PARTS = ["guide", "conjoint", "demand", "piles", "core", "app"]
TITLES = {
    "hb": "Hierarchical Bayes",
    "svm": "Sparse SVM",
    "classes": "Latent classes",
    "maxdiff": "MaxDiff",
    "app": "Data sets and tools",
}
LAST = ["widgets", "assignment", "inside"]


def place(path):
    """Numbered pages and folders first, then the rest by name, then `LAST`."""
    number = path.stem.partition("_")[0]
    if number.isdigit():
        return 0, int(number)
    return (2, LAST.index(path.stem)) if path.stem in LAST else (1, path.stem)


def entry(path):
    if path.is_file():
        return path.relative_to(NBS).as_posix()
    name, overview = path.name.lstrip("0123456789_"), path / "index.ipynb"
    children = [
        child
        for child in path.glob("[!.]*")
        if child != overview
        and (child.suffix == ".ipynb" or any(child.rglob("*.ipynb")))
    ]
    section = {
        "section": TITLES.get(name, name.capitalize()),
        "contents": [entry(child) for child in sorted(children, key=place)],
    }
    return section | ({"href": entry(overview)} if overview.exists() else {})


if __name__ == "__main__":
    contents = [{"text": "Tour", "href": "index.ipynb"}]
    contents += [entry(NBS / part) for part in PARTS]
    print(json.dumps({"website": {"sidebar": {"contents": contents}}}, indent=1))
