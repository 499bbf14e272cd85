"""Shared fixtures. `toy` is a whole temporary report, whose own modules a test may edit."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import fairclaims
import pytest
from fairclaims.report import training
from fairclaims.report.project import Project
from fairclaims.report.template import init
from fairclaims.report.worker import compute_batch

ROOT = Path(__file__).parents[1]
TOY = ROOT / "tests" / "toy"


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("FAIRCLAIMS_DATA"):
        pytest.skip("FAIRCLAIMS_DATA names no folder of real data")
    return Path(os.environ["FAIRCLAIMS_DATA"]).resolve()


@pytest.fixture
def in_process(monkeypatch, tmp_path):
    """Trains with no worker to start. Call it to forget the modules under `tmp_path`, as a new process would."""

    def forget():
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
                del sys.modules[name]

    monkeypatch.setattr(training, "_on_cores", lambda batches, *_: map(compute_batch, batches))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.delenv("FAIRCLAIMS_DATA", raising=False)
    yield forget
    forget()


@pytest.fixture
def lend():
    """Makes a `Context` that serves the given table and stores its stages in memory."""
    loader = Project(ROOT).loader

    class Lent:
        device, load = "cpu", staticmethod(loader.load)

        def __init__(self, table=None, base_model=None):
            self.table, self.base_model, self.made = table, base_model, {}

        def data(self, run):
            return self.table or loader.load(run.dataset).load(None, **run.data_settings)

        def stage(self, fit, runs):
            if self.base_model and runs[0].method == "none":
                return [self.base_model]
            if (key := str([fit, runs])) not in self.made:
                self.made[key] = list(fit(runs, self))
            return self.made[key]

    return Lent


@pytest.fixture(scope="session")
def quick_report(tmp_path_factory):
    """The real report after `report --quick`, with no published runs. Its tests are in the xdist group "quick"."""
    home = tmp_path_factory.mktemp("quick")
    init(home)
    shutil.rmtree(home / "book" / "evidence")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FAIRCLAIMS")}
    command = [sys.executable, "-m", "fairclaims", "report", "--quick"]
    done = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return home


@dataclass
class Toy:
    home: Path

    def __post_init__(self):
        self.root, self.data = self.home / "report", self.home / "report" / "data"
        self.code = self.root / "lib" / "toy"
        self.page = self.root / "_build" / "html" / "index.html"
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("FAIRCLAIMS")}
        self.environment |= {"PYTHONPATH": str(Path(fairclaims.__file__).parents[1]), "TOY_HOME": str(self.home)}
        self.started = []

    def create(self):
        shutil.copytree(TOY, self.root, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copytree(ROOT / "book" / "static", self.root / "book" / "static")
        for name in ("_config.yml", "book/status.md", "book/refs.bib"):
            shutil.copy(ROOT / name, self.root / name)
        self.data.mkdir()
        (self.data / "numbers.txt").write_text("3\n1\n2\n")
        return self

    def start(self, *arguments, cwd=None, **options):
        """Starts the Python of the tests in the report."""
        usual = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "env": self.environment}
        process = subprocess.Popen([sys.executable, *map(str, arguments)], cwd=cwd or self.root, **usual | options)
        self.started.append(process)
        return process

    def python(self, *arguments, status=0, **options):
        process = self.start(*arguments, **options)
        output = process.communicate(timeout=600)[0]
        assert process.returncode == status, output
        return output

    def __call__(self, *arguments, **options):
        """The output of a `fairclaims` command."""
        return self.python("-m", "fairclaims", *arguments, **options)

    def train(self, *arguments, **options):
        return self("report", "--only", "toy", "--no-book", *arguments, **options)

    def rows(self):
        """The runs that the toy chapter used last."""
        return json.loads((self.root / ".fairclaims/chapters-v2/full/toy/runs.json").read_text())

    def log(self):
        """(process, event) for all that was computed."""
        path = self.home / "events"
        return [tuple(line.split(" ", 1)) for line in path.read_text().splitlines()] if path.exists() else []

    def events(self, *kinds):
        """What was computed since the last call."""
        found = sorted(event for _, event in self.log() if event.split()[0] in (kinds or ("parse", "base", "run")))
        (self.home / "events").unlink(missing_ok=True)
        return found

    def edit(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        (self.root / path).write_text(text.replace(old, new))
        # Python's cache would miss an edit that keeps the size, within the same second.
        shutil.rmtree(self.code / "__pycache__", ignore_errors=True)

    @staticmethod
    def wait_for(condition):
        deadline = time.monotonic() + 180
        while not (found := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return found

    def stop(self):
        for process in self.started:
            process.kill()
            process.wait()


@pytest.fixture
def toy(tmp_path):
    made = Toy(tmp_path).create()
    yield made
    made.stop()


@pytest.fixture(scope="session")
def _published_home(tmp_path_factory):
    made = Toy(tmp_path_factory.mktemp("published")).create()
    made.train()
    made("publish")
    shutil.rmtree(made.root / ".fairclaims")
    made.events()
    return made.home


@pytest.fixture
def published_toy(_published_home, tmp_path):
    """A toy report as a fresh clone has it, but for the data, which is present."""
    made = Toy(Path(shutil.copytree(_published_home, tmp_path / "toy")))
    yield made
    made.stop()
