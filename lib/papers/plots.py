"""The book's figures. Each is a list of small panels, which `chapter.figure` sets in a row or in a column."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from fairclaims.metrics.intervals import Interval
from fairclaims.report.verdicts import Verdict, VerdictRule
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from papers.style import BLACK, PANEL_HEIGHT, PANEL_WIDTH, PROMINENT, label, looks

_LETTERS_ACROSS, _LETTERS_UP = 40, 32
_MARKS = {
    Verdict.SUPPORTED: "✓",
    Verdict.CONTRADICTED: "✗",
    Verdict.UNDECIDED: "?",
    Verdict.NOT_TESTABLE: "\N{EN DASH}",
}
_BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
_FOREST_LINE = 0.15  # inches
_FOREST_LINES = 16  # a forest with more is cut into panels


def panels(titles: Sequence[str], x: str, y: str, log: str = "", height: float = PANEL_HEIGHT) -> list[Axes]:
    """An empty panel for each title. `log` names the logarithmic axes: "x", "y" or "xy"."""
    grid = [Figure(figsize=(PANEL_WIDTH, height)).subplots() for _ in titles]
    for axes, title in zip(grid, titles, strict=True):
        axes.set_title(_wrapped(title, _LETTERS_ACROSS - 8))
        axes.set(xlabel=_wrapped(x, _LETTERS_ACROSS - 4), ylabel=_wrapped(y, _LETTERS_UP))
        for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
            if name in log:
                axes.set(**{f"{name}scale": "log"})
                axis.set(major_formatter=FuncFormatter(_plain), minor_locator=NullLocator())
            else:
                axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    return grid


def share(grid: Sequence[Axes], axis: str) -> None:
    """Gives finished panels one range on "x" or on "y"."""
    limits = [getattr(axes, f"get_{axis}lim")() for axes in grid]
    for axes in grid:
        axes.set(**{f"{axis}lim": (np.min(limits), np.max(limits))})


def every_category(axes: Axes, axis: str, names: Sequence[object]) -> None:
    """After a bar plot: seaborn shows only as many bars as the axis has ticks, and a panel has few."""
    ends = (-0.5, len(names) - 0.5)
    getattr(axes, f"set_{axis}ticks")(range(len(names)), list(map(str, names)))
    axes.set(**{f"{axis}lim": ends if axis == "x" else ends[::-1]})


def curves(
    points: pd.DataFrame,
    x: str,
    y: str,
    labels: tuple[str, str],
    by: str | None = "method",
    panel: str | None = None,
    log: str = "",
    joined: bool = True,
) -> list[Axes]:
    """A line for each value of `by` through its points, in their order, in a panel for each value of `panel`.

    The columns `x` and `y` hold numbers or intervals. If `x` holds text, the lines are set apart at each value.
    """
    points = points.assign(series=points[by] if by else "").reset_index(drop=True)
    series = list(points.series.unique())
    colours, markers = looks(series)
    categories = list(points[x].unique()) if isinstance(points[x].iloc[0], str) else []
    if categories:
        aside = (points.series.map(series.index) - (len(series) - 1) / 2) * min(0.1, 0.6 / len(series))
        points[x] = points[x].map(categories.index) + aside
    across, up = _bounds(points[x]), _bounds(points[y])
    parts = _parts(points.assign(x=across.estimate, y=up.estimate), panel)
    grid = panels(list(parts), *labels, log=log)
    for axes, part in zip(grid, parts.values(), strict=True):
        tints, wide, high = [colours[name] for name in part.series], across.loc[part.index], up.loc[part.index]
        axes.vlines(part.x, high.low, high.high, tints, lw=0.8, alpha=0.55)
        axes.hlines(part.y, wide.low, wide.high, tints, lw=0.8, alpha=0.55)
        for name, own in part.groupby("series", sort=False):
            _series(axes, own.x, own.y, name, color=colours[name], marker=markers[name], ls="-" if joined else "")
        if categories:
            axes.set_xticks(range(len(categories)), [_wrapped(name, 36 // len(categories)) for name in categories])
    return grid


def level(axes: Axes, name: str, y: float) -> None:
    """A dotted line for a method, or a target, that has one value only."""
    axes.axhline(y, color=looks([name], otherwise=[BLACK])[0][name], ls=":", label=label(name))


def forest(
    judged: pd.DataFrame,
    x: str,
    margin: float | Mapping[str, float],
    better: tuple[str, str],
    against: str = "against",
    panel: str | None = None,
    within: tuple[float, float] | None = None,
) -> list[Axes]:
    """The picture that decides a claim: a row for each comparison that `judge` made, under the name of its `case`.

    `margin` places the dashed line, in all panels or by panel: negative for a claim to be no worse. `better` says
    what left and right mean. `within` cuts the axis, where one comparison would dwarf the rest. A case that
    is false in the column `counted`, if there is one, is drawn faint.
    """
    judged = judged.assign(series=judged.get(against, ""), counted=judged.get("counted", True)).reset_index(drop=True)
    colours, markers = looks(list(judged.series.unique()))
    parts = list(_parts(judged, panel).items()) if panel else [("", part) for part in _cut(judged)]
    sizes = {abs(size) for size in (margin.values() if isinstance(margin, Mapping) else [margin])}
    key, grid = f"Margin ({sizes.pop():g})" if len(sizes) == 1 else "Margin", []
    for title, part in parts:
        rows, headings, lines = _places(part)
        limit = margin[title] if isinstance(margin, Mapping) else margin
        room = 0.72 + 0.17 * len(textwrap.wrap(title, _LETTERS_ACROSS - 8)) + 0.15 * (len(x) > _LETTERS_ACROSS)
        (axes,) = panels([title], "", "", height=room + _FOREST_LINE * lines)
        plain, wide, tints = _bounds(part.gain), _bounds(part.wide), [colours[name] for name in part.series]
        axes.hlines(rows, wide.low, wide.high, tints, lw=0.8)
        axes.hlines(rows, plain.low, plain.high, tints, lw=2.6)
        for name, own in part.groupby("series", sort=False):
            centres = plain.estimate[own.index]
            _series(axes, centres, rows[own.index], name, color=colours[name], marker=markers[name], ls="")
            if within and len(beyond := centres[~centres.between(*within)]):
                for row, centre in zip(rows[beyond.index], beyond, strict=True):
                    side, text = ("left", f"← {centre:+.2g}") if centre < within[0] else ("right", f"{centre:+.2g} →")
                    axes.text(np.clip(centre, *within), row, text, ha=side, va="center", bbox=_BACKING)
        # The two lines stop at each heading, which they would strike through.
        spans = rows.groupby(part.case).agg(["min", "max"])
        tops, bottoms = spans["min"] - 0.6, spans["max"] + 0.6
        axes.vlines(np.zeros(len(spans)), tops, bottoms, BLACK, lw=0.9, zorder=1)
        axes.vlines(np.full(len(spans), limit), tops, bottoms, BLACK, "--", lw=0.9, zorder=1, label=key)
        edge = axes.get_yaxis_transform()
        for top, bottom in zip(tops, bottoms, strict=True):
            axes.axhspan(top, bottom, color=BLACK, alpha=0.05, lw=0)
        for case in part.case[~part.counted.astype(bool)].unique():
            axes.axhspan(tops[case], bottoms[case], color="white", alpha=0.6, lw=0, zorder=4)
        for row, text in headings:
            axes.text(0, row, text, transform=edge, va="center", in_layout=False)
        for row, verdict, counted in zip(rows, part.verdict, part.counted, strict=True):
            axes.text(
                1.015, row, _MARKS[verdict] if counted else _MARKS[Verdict.NOT_TESTABLE], transform=edge, va="center"
            )
        axes.set(yticks=[], ylim=(lines - 0.3, -0.6), xlim=within)
        axes.set_xlabel(f"{_wrapped(x, _LETTERS_ACROSS)}\n← {better[0]}  |  {better[1]} →")
        axes.locator_params(axis="x", nbins=4)
        axes.grid(False)
        axes.spines.left.set_visible(False)
        grid.append(axes)
    if not isinstance(margin, Mapping):
        share(grid, "x")
    return grid


def forest_key(rule: VerdictRule) -> str:
    """For the caption of a `forest`."""
    return (
        f"Thick bars are {rule.percent} intervals, which decide support (✓). Thin ones hold together at "
        f"{rule.percent}, and decide contradiction (✗). "
        "The rest is undecided (?), or not counted (\N{EN DASH}). The solid line is zero."
    )


def _series(axes: Axes, x: pd.Series, y: pd.Series, name: Any, **style: Any) -> None:
    if name == PROMINENT:
        style |= {"lw": 2.2, "ms": 10, "zorder": 3}
    text = label(str(name)) or None
    xy = {"x": x.to_numpy(), "y": y.to_numpy()}
    sns.lineplot(**xy, ax=axes, label=text, estimator=None, sort=False, legend=False, mew=0.4, **style)


def _bounds(values: pd.Series) -> pd.DataFrame:
    """A plain number is an interval without width."""
    found = [(one.estimate, one.low, one.high) if isinstance(one, Interval) else (one, one, one) for one in values]
    return pd.DataFrame(found, values.index, ["estimate", "low", "high"], dtype=float)


def _parts(rows: pd.DataFrame, column: str | None) -> dict[str, pd.DataFrame]:
    return {str(title): part for title, part in rows.groupby(column, sort=False)} if column else {"": rows}


def _cut(judged: pd.DataFrame) -> list[pd.DataFrame]:
    """Into at most three parts, between cases."""
    cases = judged.case.unique()
    count = min(3, len(cases), -(-(len(judged) + len(cases)) // _FOREST_LINES))
    return [judged[judged.case.isin(own)] for own in np.array_split(np.asarray(cases), count)]


def _places(judged: pd.DataFrame) -> tuple[pd.Series, list[tuple[float, str]], float]:
    """The height of each comparison and of each line of a heading, counted in lines from the top, and their end."""
    rows, headings, line = pd.Series(0.0, judged.index), [], 0.0
    for case, own in judged.groupby("case", sort=False):
        for text in textwrap.wrap(str(case), _LETTERS_ACROSS + 4):
            headings.append((line, text))
            line += 1
        rows[own.index] = line + 0.2 + np.arange(len(own))
        line += len(own) + 0.7
    return rows, headings, line - 0.5


def _wrapped(text: str, letters: int) -> str:
    return "\n".join(textwrap.fill(line, letters, break_long_words=False) for line in text.splitlines())


def _plain(value: float, _: int) -> str:
    """A power of ten without an exponent, which would be too small to read."""
    for size, letter in ((1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:g}{letter}"
    return f"{value:g}"
