"""A Sphinx extension that builds the book on several cores, which Jupyter Book's own command cannot ask for."""

import atexit
import gc
import os
from pathlib import Path
from typing import Any

JOBS_VARIABLE = "FAIRCLAIMS_BOOK_JOBS"
# These keep nothing from the pages that they see, but do not say so. Any other silent one leaves Sphinx on one core.
_HARMLESS = ("sphinx-mathjax-offline", "sphinx_multitoc_numbering", "sphinx_jupyterbook_latex")


def setup(app: Any) -> dict[str, bool]:
    gc.set_threshold(50_000)  # Sphinx makes millions of objects, and keeps them
    atexit.register(gc.freeze)
    app.connect("env-before-read-docs", _use_cores)
    app.connect("env-before-read-docs", _reference_first)
    return {"parallel_read_safe": True}


def _use_cores(app: Any, *_: Any) -> None:
    for name in app.extensions.keys() & _HARMLESS:
        app.extensions[name].parallel_read_safe = True
    if all(extension.parallel_read_safe for extension in app.extensions.values()):
        app.parallel = int(os.environ.get(JOBS_VARIABLE, 1))


def _reference_first(_: Any, environment: Any, pages: list[str]) -> None:
    """Pages made from docstrings import PyTorch. As neighbours they share a process, which should start first."""
    pages.sort(key=lambda page: b".. auto" not in Path(environment.doc2path(page)).read_bytes())
