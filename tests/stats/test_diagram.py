from itertools import combinations

import pytest

import sizeup
from tests.stats.support import make_descending_scores


@pytest.mark.parametrize("algorithm_count", [3, 12, 30])
def test_diagram_shows_groups_without_overlapping_labels(algorithm_count, tmp_path):
    names = [
        f"$\\gradient_boosting(depth={depth}$, {'rate=0.1, ' * (depth % 5)})"
        for depth in range(algorithm_count)
    ]
    scores = make_descending_scores(algorithm_count, step=0.002).set_axis(names, axis=1) ** 9
    result = sizeup.compare(scores, "higher")
    figure = result.diagram(tmp_path / "diagram.png")
    figure.draw_without_rendering()
    (axes,) = figure.axes
    bars = [line.get_xdata().tolist() for line in axes.lines if line.get_marker() == "o"]
    assert bars == [result.ranks[group].tolist() for group in result.groups if len(group) > 1]
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) == algorithm_count
    assert not any(a.overlaps(b) for a, b in combinations([*boxes, axes.bbox], 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
