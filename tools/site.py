"""Steps that nbdev applies to each notebook on its way to the site."""

from base64 import b64decode
from contextlib import chdir
from pathlib import Path

from execnb.shell import CaptureShell
from fastcore.nbio import mk_cell
from nbdev.process import Processor


class KeepOpening(Processor):
    """nbdev discards the title's cell, so first move its prose to a cell of its own."""

    def __init__(self, nb):
        super().__init__(nb)
        title, summary, *opening = nb.cells[0].source.split("\n\n", 2)
        nb.cells[0].source = f"{title}\n\n{summary}"
        nb.cells[1:1] = [mk_cell(text, "markdown") for text in opening]


class RunLivePages(Processor):
    """Run the pages that list the package's names and timings, so they are current."""

    def begin(self):
        if any("exec_doc" in cell.directives_ for cell in self.nb.cells):
            self.shell = CaptureShell()

    def cell(self, cell):
        if hasattr(self, "shell") and cell.cell_type == "code":
            with chdir(Path(self.nb.path_).parent):
                self.shell.cell(cell)
            if self.shell.exc:
                raise self.shell.exc


def fold_library_code(cell):
    """nbdev drops `export` cells. A reader of a literate book should reach them."""
    if cell.cell_type != "code" or not cell.source:
        return
    code = [line for line in cell.source.splitlines() if not line.startswith("#|")]
    only_imports = all(
        not line or line.startswith(("from ", "import ", "if TYPE_", " ", ")", "_all_"))
        for line in code
    )
    exported = "export" in cell.directives_
    unseen = exported or cell.directives_.get("echo") == "false"
    if "hide" in cell.directives_ or not code or (unseen and only_imports):
        del cell["source"]
    elif exported or only_imports:
        title = "Imports" if only_imports else "Library code"
        folding = ["#| code-fold: true", f"#| code-summary: {title}"]
        cell.source = "\n".join(folding + code)


def html_as_markdown(cell):
    """Quarto links two scripts from a CDN into any page with an HTML output."""
    for output in cell.get("outputs", []):
        if html := output.get("data", {}).pop("text/html", None):
            output["data"]["text/markdown"] = f"```{{=html}}\n{''.join(html)}\n```"


def halve_figures(cell):
    """Figures are stored at twice their size, to be sharp on dense screens."""
    for output in cell.get("outputs", []):
        if png := output.get("data", {}).get("image/png"):
            width = int.from_bytes(b64decode("".join(png))[16:20])
            output["metadata"] = {"image/png": {"width": width // 2}}
