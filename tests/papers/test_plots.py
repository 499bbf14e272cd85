import pytest
from fairclaims.metrics.intervals import Interval
from papers.fairlisa.views import ranking


@pytest.mark.parametrize("count", [2, 6, 13])
def test_a_ranking_shows_every_bar_whole_with_the_least_leaky_on_top(count):
    leakage = {f"mine:Filter{n}": Interval(0.1 - n / 200, 0, 0.2) for n in range(count)}
    axes = ranking("", leakage, plain=list(leakage))
    bottom, top = axes.get_ylim()
    assert len(axes.patches) == count
    assert all(top <= bar.get_y() and bar.get_y() + bar.get_height() <= bottom for bar in axes.patches)
    assert [text.get_text() for text in axes.get_yticklabels()] == list(leakage)[::-1]
