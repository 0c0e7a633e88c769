"""Edit notebooks from a terminal, as Markdown drafts under .edit/.

python tools/nb.py open nbs/piles/02_search.ipynb   # writes .edit/piles/02_search.md
python tools/nb.py save nbs/piles/02_search.ipynb   # merge, lint, export, run, show

For a new notebook, write the draft and save it. Two blank lines split Markdown cells,
and a `python` fence is a code cell.
"""

import argparse
import base64
import hashlib
import subprocess
import sys
from pathlib import Path

import jupytext
import nbformat
from jupytext.combine import combine_inputs_with_outputs
from nbdev.clean import clean_nb
from nbdev.export import nb_export

ROOT = Path(__file__).resolve().parent.parent
KERNEL = {"display_name": "python3", "language": "python", "name": "python3"}


def run(tool, *args):
    """Run one of this environment's programs; say whether it succeeded."""
    command = [Path(sys.executable).with_name(tool), *map(str, args)]
    return subprocess.run(command, cwd=ROOT).returncode == 0


def fingerprint(notebook):
    """A hash of the cells' text, which outputs do not change."""
    cells = nbformat.read(notebook, as_version=4).cells
    return hashlib.sha256(repr([cell.source for cell in cells]).encode()).hexdigest()


def write_draft(notebook, draft):
    content = nbformat.read(notebook, as_version=4)
    content.metadata = {"jupytext": {"notebook_metadata_filter": "-all"}}
    draft.parent.mkdir(parents=True, exist_ok=True)
    jupytext.write(content, draft, fmt="md")


def merge_draft(draft, notebook):
    """Replace the notebook's text, keeping the ids and outputs of matching cells."""
    content = jupytext.read(draft, fmt="md")
    if notebook.exists():
        earlier = nbformat.read(notebook, as_version=4)
        content = combine_inputs_with_outputs(content, earlier, fmt="md")
    content.metadata = {"kernelspec": KERNEL}
    notebook.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.from_dict(content), notebook)


def tidy(notebook):
    """Drop widgets, progress bars, counts, and outputs that the docs build makes."""
    content = nbformat.read(notebook, as_version=4)
    for cell in content.cells:
        if {"#| widget", "#| exec_doc"} & set(cell.source.splitlines()):
            cell.outputs = []
        elif cell.cell_type == "code":
            cell.outputs = [o for o in cell.outputs if "\r" not in o.get("text", "")]
    clean_nb(content)
    nbformat.write(content, notebook)


def show(notebook, draft):
    """Print the stored text outputs, and write the figures beside the draft."""
    for number, cell in enumerate(nbformat.read(notebook, as_version=4).cells):
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            text = output.get("text") or data.get("text/plain", "")
            if "image/png" in data:
                text = draft.with_name(f"{draft.stem}_{number}.png")
                text.write_bytes(base64.b64decode(data["image/png"]))
            print(f"[cell {number}] {str(text).rstrip()}")


def save(draft, notebook, *, execute, slow):
    merge_draft(draft, notebook)
    run("ruff", "check", "-q", "--select", "I", "--fix-only", notebook)
    run("ruff", "format", "-q", notebook)
    passed = run("ruff", "check", "-q", "--output-format", "concise", notebook)
    nb_export(str(notebook))
    if execute:
        flags = "widget slow" if slow else "widget"
        options = ["--save", "--flags", flags, "--cell-timing-min", 3]
        passed &= (ran := run("nbdev-test", notebook, *options))
    tidy(notebook)
    if execute and ran:
        show(notebook, draft)
    return passed


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("action", choices=["open", "save", "show"])
    parser.add_argument("notebook", type=lambda path: Path(path).resolve())
    parser.add_argument("--no-run", action="store_true", help="keep the old outputs")
    parser.add_argument("--slow", action="store_true", help="run slow cells too")
    args = parser.parse_args()
    notebook = args.notebook
    draft = (ROOT / ".edit" / notebook.relative_to(ROOT / "nbs")).with_suffix(".md")
    opened = draft.with_suffix(".opened")
    draft.parent.mkdir(parents=True, exist_ok=True)
    if args.action == "show":
        return show(notebook, draft)
    if args.action == "open":
        if opened.exists() and draft.stat().st_mtime > opened.stat().st_mtime:
            sys.exit(f"{draft} has unsaved edits: save it or delete {opened.name}.")
        write_draft(notebook, draft)
        opened.write_text(fingerprint(notebook))
        return print(draft)
    if notebook.exists() and not (
        opened.exists() and opened.read_text() == fingerprint(notebook)
    ):
        sys.exit(f"{notebook} changed since it was opened: saving would undo that.")
    try:
        passed = save(draft, notebook, execute=not args.no_run, slow=args.slow)
    finally:
        if notebook.exists():
            opened.write_text(fingerprint(notebook))
    sys.exit(not passed)


if __name__ == "__main__":
    main()
