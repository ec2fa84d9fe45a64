"""Figures of [continuation], alone and over the job's other panels."""

import numpy as np
import pytest
from jobs import axis, builtin, table
from pytest import approx
from skeletons import over

LOGISTIC = builtin("logistic")


def points(drawing, name):
    both = np.concatenate([line.get_xydata() for line in drawing.lines(name)])
    return both[np.isfinite(both).all(axis=1)].T


@pytest.mark.parametrize("tables", ["", "[bifurcation]"])
def test_branches_are_solid_where_stable_and_special_points_are_named(solve, draw, tables):
    drawing = draw(solve(LOGISTIC + over("r", 2.5, 3.4, 200, tables)))
    assert len(drawing.axes) == 1
    assert drawing.legend() == ["stable", "unstable", "period doubling"]
    assert not drawing.lines("stable branches")[0].is_dashed()
    assert drawing.lines("unstable branches")[0].is_dashed()
    r, x = points(drawing, "unstable branches")
    assert x[x > 0.1] == approx(1 - 1 / r[x > 0.1])
    assert r[x > 0.1].min() == approx(3)
    assert points(drawing, "period doubling").ravel() == approx([3, 2 / 3])


def test_another_analysis_can_be_drawn_without_them(solve, draw):
    result = solve(LOGISTIC + over("r", 2.5, 3.4, 200, "[bifurcation]"))
    assert draw(result, analysis="bifurcation").lines("stable branches") == []
    assert not draw(result, analysis="continuation", variable="x").ax.images
    assert draw(result, variable="x", ylim=(0.6, 0.7)).ax.get_ylim() == (0.6, 0.7)


def test_a_response_curve_gets_its_unstable_branch(solve, draw):
    model = builtin("duffing", delta=0.1, alpha=1, beta=1, gamma=0.3)
    result = solve(model + over("omega", 1, 2, 50, "[oscillation]"))
    drawing = draw(result, variable="amplitude")
    omega, amplitude = points(drawing, "stable branches")
    assert amplitude[omega.argmin()] == approx(float(result.amplitude[0]))
    omega, _ = points(drawing, "unstable branches")
    assert [omega.min(), omega.max()] == approx([1.3242362, 1.7797195])
    assert "fold" in drawing.legend()


@pytest.mark.parametrize("tables", ["", table("bifurcation", keep=0)])
def test_curves_lie_over_a_map_or_in_a_plane_of_their_own(solve, draw, tables):
    job = builtin("henon") + over("b", 0.05, 0.5, 20, axis("a", 0, 0.8, 40) + tables)
    drawing = draw(solve(job + "max_period = 1"))
    b, a = points(drawing, "period doubling")[:, -5:]
    assert a == approx(3 * (1 - b) ** 2 / 4, abs=1e-6)
    assert "period doubling" in drawing.text


def test_a_result_without_branches_says_so(solve, draw):
    assert "no branch was found" in draw(solve(builtin("henon") + over("a", -2, -1))).text
