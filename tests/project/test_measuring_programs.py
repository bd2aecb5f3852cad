"""The programs that are run by hand take too long for the suite, so it only loads them."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = ["benchmarks", "faults/soak", "live", "social/stress", "social/timings"]


@pytest.mark.slow
@pytest.mark.parametrize("package", PACKAGES)
def test_every_module_still_imports(package):
    files = sorted((ROOT / "tests" / package).glob("*.py"))
    modules = [".".join(file.relative_to(ROOT).with_suffix("").parts) for file in files]
    code = f"import django; django.setup(); import {', '.join(modules)}"
    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
