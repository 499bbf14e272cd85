"""The real report: every notebook at the quick size, and the published book in a browser."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

import pandas as pd
import pytest
from fairclaims.report import markup, passages
from fairclaims.report.columns import meanings
from fairclaims.report.project import Project
from fairclaims.report.summary import Summary, last_executions
from playwright.sync_api import expect, sync_playwright

SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 740}}
CLAIMS = [("FairLISA", number) for number in range(5)] + [("Denis et al.", number) for number in range(1, 6)]
# These share the one book that `installed` and `book` build.
published = pytest.mark.xdist_group("published")

INSPECT = Path(__file__).with_name("inspect.js").read_text(encoding="utf-8")
DEBRIS = re.compile(r"\\[a-z(\[]|[#$<>{}]|Show code|rerun command|Contents")


def run(*command, cwd=None, library=None):
    """With no real data in sight, and the library at `library` in place of the checkout's."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FAIRCLAIMS")}
    environment |= {"PYTHONPATH": str(library)} if library else {}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(*arguments):
    return run(sys.executable, "-m", "pip", *arguments, "--no-deps", "--no-build-isolation", "--no-index")


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in found}


def local(address):
    return Path(url2pathname(urlparse(address).path))


def claims(html):
    return json.loads((html / "verdicts.json").read_text())["verdicts"]


def claims_judged(html):
    return list(dict.fromkeys((claim["paper"], claim["number"]) for claim in claims(html)))


@pytest.mark.xdist_group("quick")
def test_every_notebook_runs_at_the_quick_size_and_gives_no_verdict(quick_report):
    html = quick_report / "_build" / "html"
    assert claims_judged(html) == CLAIMS
    assert {claim["verdict"] for claim in claims(html)} == {"withheld"}
    for name in Project(quick_report).chapters():
        assert "Quick build" in (html / "notebooks" / f"{name}.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def installed(root, tmp_path_factory):
    home = tmp_path_factory.mktemp("wheel")
    pip("wheel", root, "--wheel-dir", home)
    pip("install", *home.glob("*.whl"), "--target", home / "site")
    return home / "site"


@pytest.fixture(scope="module")
def book(installed, tmp_path_factory):
    """Built from the wheel, outside the checkout, with no data."""
    home = tmp_path_factory.mktemp("report")
    run(installed / "bin" / "fairclaims", "init", home, library=installed)
    run(installed / "bin" / "fairclaims", "report", "--published", cwd=home, library=installed)
    return home / "_build" / "html"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@published
def test_a_git_url_installs_what_the_wheel_does(root, installed, tmp_path):
    clone = tmp_path / "clone"
    for name in ("lib", "book", "notebooks", "params"):
        shutil.copytree(root / name, clone / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", "_config.yml", "_toc.yml", ".gitignore"):
        shutil.copy(root / name, clone)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        run("git", *arguments, cwd=clone)
    pip("install", f"git+{clone.as_uri()}", "--target", tmp_path / "site")
    for package in ("fairclaims", "fairclaims_report"):
        assert files(tmp_path / "site" / package) == files(installed / package)
    assert files(installed / "fairclaims_report" / "book") == files(root / "book")


@published
def test_the_published_runs_give_the_published_verdicts_with_no_training(root, book):
    manifest = json.loads((root / "book" / "evidence" / "manifest.json").read_text())
    assert claims_judged(book) == CLAIMS
    assert [claim["verdict"] for claim in claims(book)] == [one for own in manifest["verdicts"].values() for one in own]
    assert not list(book.parents[1].glob(".fairclaims/runs-*/*"))


@pytest.fixture(scope="module")
def summaries(book):
    report = Project(book.parents[1])
    return [Summary.read(last_executions(report, quick=False) / name) for name in report.chapters()]


@published
def test_the_readme_and_the_manual_say_what_the_published_runs_give(root, summaries):
    project = Project(root)
    texts = [path.read_text(encoding="utf-8") for path in passages.documents(project)]
    places = {name for text in texts for name in re.findall(r"^<!-- /?([\w-]+) -->$", text, re.MULTILINE)}
    assert places == {name for text in texts for name in passages.PLACE.findall(text)}
    assert places == set(passages.passages(project, summaries))
    assert list(passages.rewritten(project, summaries)) == [], "run `fairclaims publish`"


@published
def test_every_column_of_a_download_is_explained(root, summaries):
    found = meanings(Project(root), [column for summary in summaries for column in summary.columns])
    assert "leakage" in found
    assert [column for column, meaning in found.items() if not meaning] == []


def test_the_inspection_sees_each_kind_of_fault(browser):
    page = browser.new_page(viewport=SIZES["phone"], offline=True)
    page.set_content(
        """<style>div { overflow-x: auto }</style>
        <article><figure><img src="lost.png"></figure> $x$ <p style="width: 900px">wide</p>
        <div class="math"><p style="width: 900px">x</p></div>
        <div><table style="width: 900px"><tr><td>far</td></tr></table></div>
        <table style="width: 80px"><tr><td>a sentence so long that in this narrow cell it has a line for every word
        </td></tr></table>
        <div class="fc-panels"><svg viewBox="0 0 1000 100" width="500"><text x="990" y="50" font-size="20">tiny</text>
        </svg></div>
        <div class="highlight-bash"><pre>ls\nls</pre><pre>ls  # why</pre><pre>ls \\\n -l</pre></div></article>"""
    )
    faults = page.evaluate(INSPECT)["faults"]
    assert {fault.partition(":")[0] for fault in faults} == {
        *("broken image", "no alt", "no caption", "formula", "wide formula", "wide figure", "small text"),
        *("clipped text", "hidden columns", "not one command", "cut off", "raw text", "the page scrolls sideways"),
        "cramped cell",
    }
    assert sum(fault.startswith("not one command") for fault in faults) == 2


@published
def test_every_page_is_whole_at_both_widths_and_asks_nothing_of_the_network(browser, book):
    page = browser.new_page(offline=True)
    faults, ids, links, texts, sizes = [], {}, set(), 0, list(SIZES)
    page.on("pageerror", lambda error: faults.append((page.url, str(error))))
    page.on("requestfailed", lambda request: faults.append((page.url, request.url)))
    pages = [path for path in sorted(book.rglob("*.html")) if "_static" not in path.parts]
    for path in pages:
        page.goto(path.as_uri())
        sizes.reverse()  # each page is loaded once, and resized once
        for size in sizes:
            page.set_viewport_size(SIZES[size])
            found = page.evaluate(INSPECT)
            faults += [(path.name, size, fault) for fault in found["faults"]]
        ids[path], texts = set(found["ids"]), texts + found["texts"]
        links |= {(path.name, link) for link in found["links"] if link.startswith("file:")}
    assert texts > 1000
    for origin, link in links:
        target, anchor = local(link), urlparse(link).fragment
        if not target.is_file() or (anchor and unquote(anchor) not in ids[target]):
            faults.append((origin, f"broken link {link}"))
    assert len(pages) > len(Project(book.parents[1]).pages())
    assert not faults, "\n".join(map(str, faults))


@published
def test_each_figure_and_table_leads_to_its_sources_and_rows(browser, book):
    page = browser.new_page(offline=True)
    rows_in = cache(lambda address: len(pd.read_csv(local(address), usecols=["seed", "key"])))
    for chapter, path in {claim["chapter"]: claim["page"] for claim in claims(book)}.items():
        page.goto((book / path).as_uri())
        figures = page.locator("figure").evaluate_all(
            "figures => figures.map(f => [...f.querySelectorAll('.fc-sources a')].map(a => [a.textContent, a.href]))"
        )
        assert any(len(links) == 5 for links in figures)  # a table of published figures alone has no rows
        for notebook, parameters, *rows, rerun in figures:
            assert [notebook[0], parameters[0], rerun[0]] == ["notebook", "parameters", "rerun command"]
            for text, address in rows[:1]:
                assert local(address).name.startswith(f"{chapter}-")
                assert text.startswith(f"{rows_in(address):,} row")
        page.get_by_text("rerun command").first.click()
        expect(page.locator("#rerun pre")).to_contain_text(f"fairclaims report --only {chapter} --fresh")


@published
def test_the_search_box_leads_to_a_page(browser, book):
    page = browser.new_page(viewport=SIZES["desktop"], offline=True)
    page.goto((book / "index.html").as_uri())
    page.locator("button.search-button-field:visible").click()
    page.locator("input[type=search]:visible").fill("scheduler")
    page.keyboard.press("Enter")
    page.locator("#search-results a", has_text="Rerunning").first.click()
    assert "manual/rerunning.html" in page.url


@published
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("word", ["entropy", "parity", "privacy"])
def test_search_shows_clean_excerpts_and_opens_at_the_match(browser, book, word, size):
    page = browser.new_page(viewport=SIZES[size], offline=True)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(f"{(book / 'search.html').as_uri()}?q={word}")
    expect(page.locator(".search-summary")).to_contain_text("found")
    results = page.locator("#search-results li")
    excerpts = results.locator("p").all_text_contents()
    assert len(excerpts) == results.count() > 1
    assert [text for text in excerpts if word not in text.lower() or DEBRIS.search(text)] == []

    link = results.locator("a[href*=':~:text=']").last
    quoted = unquote(link.get_attribute("href").partition(":~:text=")[2])
    link.click()
    expect(page.locator("article :is(p, pre)", has_text=quoted).first).to_be_in_viewport()
    assert word in quoted.lower() and errors == []


@published
@pytest.mark.parametrize("size", SIZES)
def test_a_copy_button_copies_one_command(browser, book, size):
    page = browser.new_page(viewport=SIZES[size], offline=True)
    page.goto((book / "book" / "manual" / "rerunning.html").as_uri())
    page.evaluate("window.copied = []; addEventListener('copy', event => copied.push(event.target.value))")
    buttons = page.locator(".highlight-bash .copybtn")
    buttons.first.wait_for(state="attached")
    buttons.evaluate_all("buttons => buttons.forEach(button => button.click())")
    copied = page.evaluate("copied")
    assert len(copied) == buttons.count() and "fairclaims report --fresh" in copied
    assert [command for command in copied if "\n" in command or "#" in command] == []


def test_a_long_table_sorts_filters_and_keeps_its_headings_in_view(browser, root):
    gains = [f"{gain:+.3f} [-1, 1]" for gain in (0.2, -0.03, 10, -0.5, 2)] * 8
    frame = pd.DataFrame({"Case": ["A", *[""] * 19, "B", *[""] * 19], "Gain": [None, *gains[1:]]})
    static = root / "book" / "static"
    page = browser.new_page(viewport=SIZES["phone"], offline=True)
    page.set_content(
        f"<style>{(static / 'fairclaims.css').read_text('utf-8')}</style>"
        f"<script>{(static / 'tables.js').read_text('utf-8')}</script>"
        f'<article class="bd-article">{markup.table(frame.assign(**{f"Far{n}": 1.234 for n in range(9)}))}</article>'
    )

    def shown():
        return [text.split()[0] for text in page.locator("tr:visible td:nth-child(2)").all_text_contents()]

    original, rising = shown(), ["-0.500", "-0.030", "+0.200", "+2.000", "+10.000"]
    for order in (rising, rising[::-1]):
        page.get_by_role("button", name="Gain").click()
        assert list(dict.fromkeys(shown())) == [*order, "\N{EN DASH}"]
    page.get_by_role("button", name="Gain").click()
    assert shown() == original

    expect(page.locator(".fc-hint:visible")).to_contain_text(["more columns", "more rows"])
    page.locator(".fc-scroll").evaluate("box => box.scrollTo(9999, 9999)")
    expect(page.get_by_text("more rows")).to_be_hidden()
    for cell in ("th:last-child", "tr:last-child td:first-child"):
        expect(page.locator(cell)).to_be_in_viewport()
    expect(page.locator("tbody tr:first-child td:nth-child(2)")).not_to_be_in_viewport()

    page.get_by_placeholder("Filter rows").fill("b +10")
    assert shown() == ["+10.000"] * 4


@published
def test_the_phone_menu_leads_to_a_chapter(browser, book):
    page = browser.new_page(viewport=SIZES["phone"], offline=True)
    page.goto((book / "index.html").as_uri())
    page.locator(".primary-toggle:visible").click()
    page.locator("#pst-primary-sidebar-modal a", has_text="Status").click()
    expect(page.locator("article h1")).to_contain_text("Status")
