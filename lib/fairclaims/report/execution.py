"""Executes chapters side by side, each into a folder of its own."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import psutil
from filelock import FileLock, Timeout

from fairclaims.errors import InputError
from fairclaims.files import write_atomically
from fairclaims.report.kernel import NotebookError, execute_notebook
from fairclaims.report.layout import arrange
from fairclaims.report.loader import suggestion
from fairclaims.report.nursery import Nursery, nursery
from fairclaims.report.parameters import dotted_keys, load_parameters, parse_yaml, read_yaml
from fairclaims.report.project import CALL_VARIABLE, Call, Options, Project
from fairclaims.report.summary import NOTEBOOK, Summary
from fairclaims.report.training import duration, say, worker_count

MOST_KERNELS = 4
_IMPORTED_ONCE = ("fairclaims.report.chapter", "seaborn", "matplotlib.backends.backend_svg")
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Order:
    """One chapter to execute."""

    name: str
    options: Options
    overrides: dict[str, Any] = field(default_factory=dict)
    optional: bool = False  # its failure is told, and stops nothing


def select(project: Project, only: Sequence[str]) -> list[str]:
    """The chapters named, in the book's order; all if none is."""
    known = project.chapters()
    names = [name for names in only for name in names.split(",")]
    for name in names:
        if name not in known:
            raise InputError(f"There is no chapter {name}.{suggestion(name, known)} _toc.yml lists {', '.join(known)}.")
    chosen = [name for name in known if name in names or not names]
    for name in chosen:
        if not project.notebook(name).is_file():
            raise InputError(f"_toc.yml lists {name}, but {project.notebook(name)} is missing.")
    return chosen


def overrides_for(
    project: Project, names: Sequence[str], settings: Sequence[str], quick: bool
) -> dict[str, dict[str, Any]]:
    """Validates all parameters before any kernel starts. A setting goes to each chapter that has its key."""
    keys = {name: dotted_keys(load_parameters(project.parameters(name), project.loader, {}, quick)) for name in names}
    overrides: dict[str, dict[str, Any]] = {name: {} for name in names}
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {setting}.")
        if not (takers := [name for name in names if key in keys[name]]):
            known = [known for name in names for known in keys[name]]
            raise InputError(f"--set {key}: no chosen chapter has this parameter.{suggestion(key, known)}")
        for name in takers:
            overrides[name][key] = parse_yaml(text, f"--set {key}")
    for name in names:
        load_parameters(project.parameters(name), project.loader, overrides[name], quick)
    return overrides


@contextmanager
def workspace(project: Project) -> Iterator[Path]:
    """A folder for this call alone. Those of killed calls, whose locks are free, are cleared away."""
    home = project.local / "calls"
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(project.local / "calls.lock"):
        for old in home.iterdir():
            try:
                with FileLock(old / "lock", blocking=False):
                    shutil.rmtree(old, ignore_errors=True)
            except Timeout:
                continue
        folder = Path(tempfile.mkdtemp(dir=home))
        lock = FileLock(folder / "lock")
        lock.acquire()
    try:
        yield folder
    finally:
        with FileLock(project.local / "calls.lock"):
            lock.release()
            shutil.rmtree(folder, ignore_errors=True)


def execute_chapters(project: Project, orders: Sequence[Order], into: Path, quick: bool) -> None:
    """The first failure stops the others. Chapters marked `alone` come last, one at a time."""
    into.mkdir(exist_ok=True)
    alone = [order for order in orders if read_yaml(project.parameters(order.name)).get("alone")]
    together = [order for order in orders if order not in alone]
    cores = min([MOST_KERNELS, *(worker_count(order.options) for order in orders)])
    kernels = min(cores + 1, MOST_KERNELS) if cores > 1 else 1  # one is always waiting to start or to end
    # Imports take as long as most chapters do. Elsewhere than on Linux, it is not safe to fork after them.
    shared = sys.platform == "linux" and len(orders) > 1
    with (
        nursery(_IMPORTED_ONCE, _environment(project)) if shared else nullcontext() as forks,
        ThreadPoolExecutor(kernels) as threads,
    ):
        try:
            for wave in [together, *([order] for order in alone)]:
                for finished in as_completed([threads.submit(_execute, project, o, into, quick, forks) for o in wave]):
                    say(finished.result())
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            for process in psutil.Process().children(recursive=True):  # finished runs are already stored
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            raise


def _environment(project: Project) -> dict[str, str]:
    path = os.pathsep.join(filter(None, [str(project.loader.lib), os.environ.get("PYTHONPATH")]))
    # A kernel may be ended before its idle workers are. joblib then clears up after them, and need not say so.
    warnings = f"{os.environ.get('PYTHONWARNINGS', '')},ignore:resource_tracker".lstrip(",")
    return {"PYTHONPATH": path, "PYTHONWARNINGS": warnings, **_ONE_THREAD}


def _execute(project: Project, order: Order, into: Path, quick: bool, forks: Nursery | None) -> str:
    """What to tell the user."""
    name, folder, start = order.name, into / order.name, time.monotonic()
    call = Call(root=project.root, chapters=into, options=order.options)
    environment = {CALL_VARIABLE: call.model_dump_json(), **_environment(project)}
    parameters = {"overrides": order.overrides, "quick": quick}
    try:
        notebook = execute_notebook(project.notebook(name), parameters, environment, forks)
    except NotebookError as error:
        shutil.rmtree(folder, ignore_errors=True)
        if order.optional:
            return f"{name}: left out of this book. {error}"
        if not error.traceback:
            raise InputError(f"{name}: {error}") from error
        log = project.local / "logs" / f"{name}.txt"
        write_atomically(log, error.traceback.encode())
        raise InputError(f"{error}\nThe traceback is in {log}.") from error
    summary = Summary.read(folder)
    if summary is None:
        raise InputError(f'{project.notebook(name)} must make Chapter("{name}", ...) and end with chapter.finish().')

    arrange(notebook)
    nbformat.write(notebook, folder / NOTEBOOK)
    runs = ", ".join(f"{count:,} {source}" for source, count in sorted(summary.sources.items())) or "no"
    verdicts = "".join(f"; {claim.verdict}" for claim in summary.claims)
    outdated = f"; OUTDATED, from {', '.join(summary.outdated)}" if summary.outdated else ""
    return f"{name}: {runs} runs, {duration(time.monotonic() - start)}{verdicts}{outdated}"
