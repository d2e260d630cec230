"""Every released public name imports from its released path. Names are added to the list, and never taken out."""

from importlib import import_module
from pathlib import Path

import pytest

LINES = Path(__file__).with_name("names.txt").read_text("utf-8").splitlines()
NAMES = {module: names for module, *names in (line.split() for line in LINES if not line.startswith("#"))}


@pytest.mark.parametrize("path", NAMES)
def test_released_names_import(path):
    try:
        module = import_module(path)
    except ModuleNotFoundError as error:
        if error.name != "torch":  # Only training needs it.
            raise
        pytest.skip("PyTorch is not installed.")
    assert [name for name in NAMES[path] if not hasattr(module, name)] == []
