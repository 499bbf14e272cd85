"""The commands, end to end, on the toy report."""

import json
import os
import shutil

import pytest


def verdicts(toy):
    return json.loads((toy.page.parent / "verdicts.json").read_text())["verdicts"]


def test_a_clone_without_data_builds_the_report_and_marks_runs_of_other_code(published_toy):
    toy = published_toy
    shutil.rmtree(toy.data)
    assert "toy: 6 published runs" in toy("report")
    (verdict,) = verdicts(toy)
    assert (verdict["verdict"], verdict["outdated"]) == ("supported", False)
    assert verdict["cases"] == {"supported": 1, "contradicted": 0, "undecided": 0}
    assert verdict["ours"].startswith("4.020 [")
    assert verdict["ours"] in toy.page.read_text(encoding="utf-8")
    assert [path.name for path in toy.page.parent.glob("rows/*")] == ["toy-values.csv"]

    toy.edit(toy.code / "scale.py", "base * weight", "-base * weight")
    commit = toy.rows()[0]["commit"]
    assert f"OUTDATED, from {commit}" in toy("report")
    assert verdicts(toy)[0]["outdated_commits"] == [commit]
    assert f"outdated: {commit}" in toy.page.read_text()
    assert "Outdated:" in (toy.page.parent / "notebooks" / "toy.html").read_text()
    assert "Nothing was published" in toy("publish", status=1)
    assert toy.events() == []


def test_only_takes_other_chapters_from_published_runs_and_marks_those_whose_sources_changed(published_toy):
    toy = published_toy
    toy("report", "--only", "total")
    assert not verdicts(toy)[0]["outdated"]
    assert "The study has 6 runs." in toy.page.read_text()

    toy.edit("params/toy.yaml", "weight: 2", "weight: 3")
    assert "marked so: toy" in toy("report", "--only", "total")
    assert verdicts(toy)[0]["outdated"]
    assert "earlier execution" in toy.page.read_text()
    assert "Run `fairclaims report` first" in toy("publish", status=1)
    assert toy.events("run") == []


def test_publish_writes_a_chapters_passage_and_the_picture_of_verdicts(published_toy):
    toy, readme = published_toy, published_toy.root / "README.md"
    readme.write_text("<!-- value -->\ntyped by hand\n<!-- /value -->\n")
    toy.edit(
        "notebooks/toy.py", "chapter.finish()", 'chapter.passage("value", f"{value.estimate:.2f}")\nchapter.finish()'
    )
    toy("publish")
    assert readme.read_text() == "<!-- value -->\n\n4.02\n\n<!-- /value -->\n"
    assert "✓ 1" in (toy.root / "book" / "verdicts.svg").read_text(encoding="utf-8")


def test_fresh_retrains_published_runs_after_a_forecast(published_toy):
    output = published_toy.train("--fresh")
    assert "At the pace of the 6 published runs" in output
    assert "toy: 6 local runs" in output
    assert len(published_toy.events("run", "base")) == 9


def test_a_quick_build_with_a_changed_parameter_says_so_and_gives_no_verdict(toy):
    toy("report", "--quick", "--only", "toy", "--set", "weight=1e1")
    assert [(verdict["verdict"], verdict["overrides"]) for verdict in verdicts(toy)] == [("withheld", {"weight": 10})]
    page = (toy.page.parent / "notebooks" / "toy.html").read_text()
    assert "Quick build" in page
    assert "weight=10.0" in page
    assert "has not been executed" in (toy.page.parent / "notebooks" / "total.html").read_text()


@pytest.mark.parametrize(
    ("path", "old", "new", "message", "finished"),
    [
        ("params/toy.yaml", "seeds: 3", "seeds: 1", "seeds: Input should be greater than or equal to 2", 0),
        ("params/toy.yaml", "shift:shift", "shift:shfit", "shift.py has no shfit. Did you mean shift?", 0),
        ("lib/toy/shift.py", "def shift", "import absent\n\n\ndef shift", "No module named 'absent'", 0),
        ("data/numbers.txt", "3\n", "", "numbers.txt is not the published one", 0),
        (
            "notebooks/total.py",
            "chapter.finish()",
            "1 / 0",
            "total.py failed in code cell 3: ZeroDivisionError",
            6,
        ),
        ("notebooks/toy.py", "p = chapter.params", "__import__('os')._exit(1)", "kernel of toy.py died", 0),
        ("lib/toy/shift.py", "base + weight", "[][0]", "IndexError", 3),
        ("book/status.md", "# Status", "# Status\n\n[lost](nowhere.md)", "book/status.md:3: WARNING", 6),
    ],
)
def test_a_failure_is_short_and_keeps_the_last_book_and_finished_runs(toy, path, old, new, message, finished):
    toy.page.parent.mkdir(parents=True)
    toy.page.write_text("the last good book")
    toy.edit(path, old, new)
    output = toy("report", "--jobs", 1, status=1)
    assert message in output
    assert len(output.splitlines()) <= 8
    assert toy.page.read_text() == "the last good book"
    assert len(list(toy.root.glob(".fairclaims/runs-v1/*.json"))) == finished


def test_plain_papermill_runs_a_notebook_from_its_own_folder_and_refuses_a_misspelt_parameter(toy):
    notebooks = toy.root / "notebooks"
    toy.python("-m", "jupytext", "--to", "ipynb", "toy.py", cwd=notebooks)
    papermill = ("-m", "papermill", "toy.ipynb", "out.ipynb", "-k", "python3", "-l", "python", "-y")
    output = toy.python(*papermill, "{quikc: true}", cwd=notebooks, status=1)
    assert "no parameter quikc. Did you mean quick?" in output
    assert toy.events() == []

    toy.python(*papermill, "{quick: true, overrides: {seeds: 4}}", cwd=notebooks)
    assert len(toy.events("run")) == 8
    assert "data:image/svg+xml;base64," in (notebooks / "out.ipynb").read_text()


def test_files_with_a_byte_order_mark_run_and_build_under_a_long_temporary_folder(toy):
    for path in (toy.root / "notebooks" / "toy.py", toy.code / "scale.py", toy.root / "params" / "toy.yaml"):
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    (long := toy.home / ("t" * 150)).mkdir()
    toy.environment["TMPDIR"] = str(long)
    assert "toy: 6 local runs" in toy("report", "--only", "toy")
    assert verdicts(toy)[0]["verdict"] == "supported"
    assert "<title>The toy claim" in (toy.page.parent / "notebooks" / "toy.html").read_text(encoding="utf-8")


def test_sphinx_gets_the_cores_of_the_call(toy):
    (toy.home / "spy.py").write_text(
        "def setup(app):\n"
        f"    app.connect('env-updated', lambda *_: print(app.parallel, file=open({str(toy.home / 'cores')!r}, 'w')))\n"
        "    return {'parallel_read_safe': True}\n"
    )
    toy.environment["PYTHONPATH"] += os.pathsep + str(toy.home)
    toy.edit("_config.yml", "fairclaims.report.parallel]", "fairclaims.report.parallel, spy]")
    toy("report", "--only", "total", "--jobs", 3)
    assert (toy.home / "cores").read_text() == "3\n"


def test_an_installed_kernel_of_another_python_is_ignored(published_toy):
    kernel = published_toy.home / "kernels" / "python3"
    kernel.mkdir(parents=True)
    (kernel / "kernel.json").write_text(json.dumps({"argv": ["false"], "language": "python", "display_name": ""}))
    published_toy.environment["JUPYTER_PATH"] = str(published_toy.home)
    assert "supported" in published_toy.train()
