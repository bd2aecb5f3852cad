"""Runs the manual's notebook in a Jupyter kernel. `.ci/check-wheel` runs it as a script too."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

EXAMPLE = Path(__file__).parents[1] / "docs/example.ipynb"


def run_example(folder):
    notebook = nbformat.read(EXAMPLE, as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(folder)}}).execute()
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", [])]
    printed, bars = (
        "".join(each.text for each in outputs if each.get("name") == stream)
        for stream in ("stdout", "stderr")
    )
    assert "videos_missing with 395 comments" in printed
    assert printed.count("?") >= 5
    assert "Fetching" in bars
    assert "Warning" not in bars
    assert sum("text/html" in each.get("data", {}) for each in outputs) == 4


if __name__ == "__main__":
    run_example(Path.cwd())
    print("The notebook runs.")
