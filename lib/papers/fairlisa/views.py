"""Tables and figures that the chapters on filters share."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from fairclaims.metrics.intervals import Interval, seed_interval
from fairclaims.report.chapter import Chapter
from matplotlib.axes import Axes

from papers import plots
from papers.fairlisa.analysis import interval, spanned
from papers.fairlisa.design import Design
from papers.fairlisa.parameters import LadderCase
from papers.selection import Case, of
from papers.style import BLACK, GREY, colour, label
from papers.views import case_verdicts, gains_table, metric_means, once
from papers.wording import margin_key

AS_PUBLISHED, HARDER = "As published", "Under a harder test"
LEAKAGE_AXIS = "Leakage (lower is better)"
ERROR_AXIS = "% rise in error (lower is better)"
AGAINST_RIVALS = ("Rival better", "FairLISA better")
FOR_THE_CLAIM = ("Against", "For the claim")
MOST_IN_A_KEY = 6  # rivals that colours can tell apart; more are named in the plot


def title(case: Case, missing_ratio: float | None = None) -> str:
    name = f"{label(case.model)} on {label(case.dataset)}" + (f" ({case.variant})" if case.variant else "")
    return name if missing_ratio is None else f"{name}, {missing_ratio:.0%} missing"


def mean_list(rows: pd.DataFrame, column: str) -> np.ndarray:
    return np.mean(rows[column].tolist(), axis=0)


def slashed(values: Iterable[float | None]) -> str:
    return " / ".join("\N{EN DASH}" if value is None else f"{value:.3f}" for value in values)


def forest(
    chapter: Chapter,
    judged: pd.DataFrame,
    name: str,
    caption: str,
    rows: pd.DataFrame,
    x: str,
    better: tuple[str, str] = AGAINST_RIVALS,
) -> None:
    """The plot that decides a question, and its numbers. Cases that are not `counted` are left to the numbers."""
    rule, shown = chapter.params.rule, judged
    key = f"{margin_key(rule, 'the least lead that matters')} {plots.forest_key(rule)}"
    if "counted" in judged:  # the test as published, which comes second on its page
        shown, key = judged[judged.counted] if judged.counted.any() else judged, "Lines and marks are as above."
    if "on" in judged and judged.on.nunique() > 1:
        margins = {on: -rule.margin if on == "Accuracy" else rule.margin for on in judged.on}
        grid = plots.forest(shown, x, margins, better, panel="on")
        if "Accuracy" in margins:
            key += f" For accuracy the margin is a loss: {rule.margin:.0%} of the unfiltered model's error."
    elif judged.against.nunique() > MOST_IN_A_KEY:
        by_rival = shown.assign(panel=shown.case, case=shown.against.map(label), against="")
        grid = plots.forest(by_rival, x, rule.margin, better, panel="panel")
    else:
        grid = plots.forest(shown, x, rule.margin, better)
    alt = "A forest plot of the lead in each comparison, with its intervals. The table below has the same numbers."
    chapter.figure(grid, name, caption=f"{caption} {key}", alt=alt, rows=rows)
    with chapter.details("As numbers" if len(shown) == len(judged) else "As numbers, with the unmatched cases too"):
        leads(chapter, judged, name, "The same leads.", rows)


def leads(chapter: Chapter, judged: pd.DataFrame, name: str, caption: str, rows: pd.DataFrame) -> None:
    """A table with a line for each case, and a column for each of its comparisons."""
    columns = judged.against.map(label)
    if "on" in judged and judged.on.nunique() > 1:
        columns += ": " + judged.on.str.lower()
    table = gains_table(judged.assign(column=columns), "case", "column", case_verdicts(judged))
    key = f"In brackets are {chapter.params.rule.percent} intervals; ✓ is supported, and ✗ contradicted."
    chapter.table(table, name, caption=f"{caption} {key}", rows=rows)


def paper_weights(design: Design, cases: Sequence[LadderCase], rows: pd.DataFrame) -> pd.DataFrame:
    """Each method's leakage under the paper's attack and its error, for each case and missing ratio."""
    lines = []
    for case in cases:
        for ratio, at_ratio in of(rows, case).groupby("missing_ratio"):
            line = {"Case": title(case), "Missing": f"{ratio:.0%}"}
            line["Unfiltered"] = f"{design.origin(case).paper_leakage.mean():.3f}"
            for (method, sees), own in at_ratio.groupby(["method", "sees"], sort=False):
                name = label(method) + ("" if sees == "either" else f", {sees} users")
                line[name] = f"{own.paper_leakage.mean():.3f} at {own.excess.mean():+z.1%}"
            lines.append(line)
    return once(pd.DataFrame(lines))


def curve_points(steps: Iterable[pd.DataFrame], **tags: str) -> pd.DataFrame:
    """For `plots.curves`: the error and the leakage of each step's rows."""
    return pd.DataFrame(
        tags | {"error": 100 * step.excess.mean(), "leakage": interval(step, "leakage")} for step in steps
    )


def trade_offs(design: Design, cases: Sequence[LadderCase], rows: pd.DataFrame) -> list[Axes]:
    """Each method's strengths, joined to the unfiltered model and to the constant filter."""
    curves = []
    for case in cases:
        ends = [of(design.ends, case, method=end) for end in ("origin", "constant")]
        for method, own in of(rows, case).groupby("method", sort=False):
            steps = [*ends, *(rung for _, rung in own.groupby("rung"))]
            curves.append(curve_points(steps, case=title(case), method=str(method)).sort_values("error"))
    grid = plots.curves(pd.concat(curves), "error", "leakage", (ERROR_AXIS, LEAKAGE_AXIS), panel="case")
    for axes, case in zip(grid, cases, strict=True):
        low, high = design.span(case)
        axes.axvspan(100 * low, 100 * high, color=GREY, alpha=0.13, lw=0, label="Errors compared")
        axes.set_xlim(-4 * high, 150 * high)
    return grid


def ranking(heading: str, leakage: Mapping[str, Interval], plain: Iterable[str] = ()) -> Axes:
    """A bar for each method, the least leaky at the top. The `plain` ones are variants, with no colour."""
    ranked = sorted(leakage, key=lambda method: leakage[method].estimate)
    (axes,) = plots.panels([heading], LEAKAGE_AXIS, "", height=0.95 + 0.2 * len(ranked))
    names, means = [label(method) for method in ranked], [leakage[method].estimate for method in ranked]
    palette = [GREY if method in plain else colour(method) for method in ranked]
    sns.barplot(x=means, y=names, hue=names, palette=palette, saturation=1, errorbar=None, legend=False, ax=axes)
    for place, method in enumerate(ranked):
        found = leakage[method]
        axes.hlines(place, found.low, found.high, BLACK, lw=0.9)
        # A gap, or the bar's end would read as a minus sign.
        axes.annotate(f"{found.estimate:.3f}", (found.high, place), (5, 0), textcoords="offset points", va="center")
    axes.set_xlim(right=1.4 * max(found.high for found in leakage.values()))
    axes.locator_params(axis="x", nbins=3)
    plots.every_category(axes, "y", names)
    axes.grid(False)
    return axes


def curve_means(design: Design, values: Mapping[str, Mapping[str, np.ndarray]], metric: str) -> pd.DataFrame:
    """A line for each case, with the unfiltered value and each method's mean over the span."""
    return pd.DataFrame(
        {"Case": title(case), "Unfiltered": f"{design.origin(case)[metric].mean():.3f}"}
        | {label(method): f"{seed_interval(means):.3f}" for method, means in values[title(case)].items()}
        for case in design.params.cases
    )


def every_rung(design: Design, cases: Sequence[LadderCase], rows: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for case in cases:
        for method, ladder in of(rows, case).groupby("method", sort=False):
            covered = spanned(ladder, design.span(case))
            for _, own in ladder.groupby("rung"):
                first = own.iloc[0]
                lines.append(
                    {
                        "Case": title(case),
                        "Method": label(str(method)),
                        "Strength": f"l2 = {first.l2:g}" if pd.notna(first.get("l2")) else f"budget {first.budget:g}",
                        "Leakage": f"{interval(own, 'leakage'):.3f}",
                        "Error": f"{own.excess.mean():+z.1%}",
                        "AUC by attribute": slashed(mean_list(own, "auc")),
                        "Range covered": f"{covered:.0%}",
                        **metric_means(own),
                    }
                )
    return once(pd.DataFrame(lines))


def strengths(chapter: Chapter, design: Design, rows: pd.DataFrame) -> None:
    caption = (
        "Every method at every {term}`strength`. The last column is the share of the compared errors that lies between "
        f"a method's own points. {attribute_order(design)}"
    )
    with chapter.details("Every strength"):
        chapter.table(every_rung(design, design.params.cases, rows), "strengths", caption=caption, rows=rows)


def attribute_order(design: Design) -> str:
    sets = of(design.ends, method="origin").drop_duplicates("dataset")
    orders = (
        f"{' / '.join(names)} on {label(name)}" for name, names in zip(sets.dataset, sets.attributes, strict=True)
    )
    return f"AUCs are listed by attribute: {'; '.join(orders)}."
