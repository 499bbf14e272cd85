"""The examples in the manual's general pages."""

import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from fairclaims import read_runs
from fairclaims.report.template import init


def examples(root, page, language):
    text = (root / "book" / "manual" / f"{page}.md").read_text(encoding="utf-8")
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_python_example_meets_its_own_assertion(root):
    (code,) = examples(root, "python", "python")
    assert "assert " in code
    exec(code, {})


def test_the_example_of_simulated_data_runs(root):
    (code,), names = examples(root, "data", "python"), {}
    exec(code, names)
    assert names["data"].n_users == 2000 and names["data"].q_matrix is not None


def test_the_files_that_contributing_names_exist(root):
    paths = re.findall(r"`([\w/]+/\w+\.(?:py|yaml))`", (root / "CONTRIBUTING.md").read_text(encoding="utf-8"))
    homes = [root, root / "lib" / "fairclaims", root / "lib" / "papers"]
    assert paths and [path for path in paths if not any((home / path).is_file() for home in homes)] == []


@pytest.fixture
def extended(root, tmp_path):
    """Runs a chapter in a folder with all files of the page on extending, and with all that it sets for the chapter."""
    init(tmp_path)
    for code in examples(root, "extending", "(?:python|yaml)"):
        if named := re.match(r"# (\S+)\n", code):
            (tmp_path / named[1]).write_text(code)
        else:
            notebook = tmp_path / "notebooks" / "constant_claim.py"
            notebook.write_text(notebook.read_text().replace("chapter.finish()", f"{code}chapter.finish()"))
    with (tmp_path / "_toc.yml").open("a") as contents:
        contents.write("      - file: notebooks/constant_claim\n")
    random = np.random.default_rng(0)
    loans = pd.DataFrame({"income": random.normal(size=600), "debt": random.normal(size=600)})
    loans = loans.assign(outcome=pd.qcut(loans.income, 3, ["lost", "late", "paid"]), gender=["f", "m"] * 300)
    (tmp_path / "data").mkdir()
    loans.to_csv(tmp_path / "data" / "loans.csv")
    commands = [shlex.split(command.replace("\\\n", "")) for command in examples(root, "extending", "bash")]

    def run(chapter, verdict="; withheld"):
        start = ["fairclaims", "report", "--quick", "--only", chapter]
        own = [command[len(start) :] for command in commands if command[: len(start)] == start]
        assert own
        settings = [word for words in own for word in words]
        command = [sys.executable, "-m", *start, *settings, "--no-book", "--jobs", "1", "--data", "data"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert re.search(rf"{chapter}: \d+ local runs, .*{verdict}", done.stderr)
        return read_runs(tmp_path / ".fairclaims")

    return run


@pytest.mark.xdist_group("quick")
def test_the_entry_of_the_manual_is_ranked_and_no_other_method_is_trained_again(extended, quick_report, tmp_path):
    for stored in ("runs-v1", "fits"):
        shutil.copytree(quick_report / ".fairclaims" / stored, tmp_path / ".fairclaims" / stored)
    runs = extended("leaderboard", verdict="")
    added = runs[~runs.key.isin(read_runs(quick_report / ".fairclaims").key)]
    assert set(added.method[added.experiment == "filters"]) == {"shrink:Shrink"}
    shrunk = runs[(runs.method == "shrink:Shrink") & (runs.experiment == "filters")]
    # The budget holds on the validation interactions, and `excess` is measured on the test ones.
    assert len(shrunk) and (shrunk.excess <= shrunk.budget + 0.02).all()
    (page,) = [path.read_text("utf-8") for path in tmp_path.glob(".fairclaims/**/leaderboard/notebook.ipynb")]
    assert "How much less shrink:Shrink leaks than each other method" in page
    ranks = re.findall(r">(shrink:Shrink|Moment filter)</span></td><td>(\d+)</td>", page)
    assert int(dict(ranks)["Moment filter"]) < int(dict(ranks)["shrink:Shrink"])  # an attacker just undoes shrinking


def test_the_adversarial_filter_the_user_model_and_the_metric_of_the_manual_run(extended):
    runs = extended("fairlisa_claim1")
    even = runs[runs.method == "even:Even"]
    assert even[even.model == "dot:Dot"].distance_moved.min() > 0
    assert min(terms[2] for terms in even.early_terms) > 0


def test_the_parity_method_the_base_classifier_and_the_data_set_of_the_manual_run(extended):
    runs = extended("parity_claim5")
    assert set(runs.dataset) == {"loans:read"}
    assert runs[runs.model == "neighbours:NEIGHBOURS"].accuracy.min() > 0.7
    assert set(runs[runs.method == "centre:fit"].strength) == {1, 2}


def test_the_claim_and_the_experiment_of_the_manual_run(extended):
    runs = extended("constant_claim")
    assert set(runs.method) == {"constant", "origin", "none"}
    assert runs.density.dropna().item() == 30 / 80
