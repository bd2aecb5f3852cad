import inspect
import subprocess
import sys
from pathlib import Path

import pytest

from downloads.formats import choices, writer

from . import tsv_example
from .samples import ROW, written

ROOT = Path(__file__).parents[3]


def test_labels_say_which_format_is_for_what():
    labels = {name: str(label) for name, label in choices()}
    assert list(labels) == ["xlsx", "csv", "jsonl", "zip", "html", "graphml", "parquet"]
    assert "spreadsheets" in labels["csv"]
    assert "exact" in labels["jsonl"]


def test_an_operator_adds_a_format(settings):
    settings.EXPORT_FORMATS |= {"tsv": f"{tsv_example.__name__}.write_tsv"}
    assert choices()[-1] == ("tsv", "tsv")
    assert written("tsv", [ROW]).splitlines() == [
        b"published_at\tlikes\ttext",
        b"2025-07-01T12:00:05Z\t12\tLovely",
    ]


def test_the_docs_show_the_tested_example():
    assert inspect.getsource(tsv_example) in (ROOT / "docs/reference/formats.md").read_text("utf-8")


def test_an_unknown_format_is_refused():
    with pytest.raises(KeyError, match="pdf"):
        writer("pdf")


def test_importing_the_package_leaves_openpyxl_unloaded():
    code = "import sys, downloads.formats; print('openpyxl' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"False"
