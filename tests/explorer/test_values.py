"""What the server sends is what `run` computes."""

import math
import shutil

import numpy as np
import pytest
from pytest import approx

FORCED = {"model": {"name": "forced-pendulum"}}
STARTS = {
    "phi": {"from": -3, "to": 3, "points": 37},
    "phi_dot": {"from": -2, "to": 2, "points": 24},
}
DRIVES = {"F_d": {"from": 1.1, "to": 1.5, "points": 33}}
BASINS = FORCED | {"parameters": {"F_d": 1.47}, "sweep": STARTS, "basins": {}}
TWINS = FORCED | {"sweep": STARTS, "divergence": {"duration": 300}}
CHAOS = {"transient": "40 periods", "samples": 8}
PENDULUMS = ["forced", "ideal", "small-angle", "damped", "driven", "coupled", "physical", "double"]


def pictures(frames):
    """Each grid's frame, with the values that came after it by name and then by point."""
    grids = []
    for frame in frames:
        assert "error" not in frame, frame["error"]
        if "grid" in frame:
            grids.append(frame | {"values": {}})
        elif "point" in frame and frame["point"].size:
            for name, values in frame.items():
                if isinstance(values, np.ndarray):
                    rows = values.reshape(frame["point"].size, -1)
                    found = grids[-1]["values"].setdefault(name, {})
                    found.update(zip(frame["point"].tolist(), rows, strict=True))
    return grids


def whole(picture, name):
    values = picture["values"][name]
    return np.array([values[point] for point in range(len(values))])


def play(explorer, request, counts, first=0):
    """The motion's layout, and the samples of the orbit and of its ghost."""
    layout = explorer.ask("motion", request)
    legs = []
    for count in counts:
        legs.append(
            explorer.ask("advance", {"motion": layout["motion"], "first": first, "count": count})
        )
        first += count
    samples = {
        name: np.concatenate([leg[name] for leg in legs]).reshape(-1, layout["width"])
        for name in ("orbit", "ghost")
        if name in legs[0]
    }
    return layout, samples


def released(name, **tables):
    return {"job": {"model": {"name": name}, **tables, "trajectory": {}}}


@pytest.mark.parametrize(
    "job",
    [
        BASINS,
        BASINS | {"sweep": {"F_d": [1.35, 1.4, 1.47], "phi": STARTS["phi"] | {"points": 100}}},
        TWINS,
        FORCED | {"sweep": DRIVES, "bifurcation": CHAOS | {"follow": "both"}},
    ],
    ids=["basins", "slices", "divergence", "followed"],
)
def test_a_map_has_the_bits_of_its_saved_job(explorer, solve, job):
    result = solve(explorer.ask("toml", {"job": job})["toml"])
    axes = result["status"].dims
    names = [name for name, each in result.data_vars.items() if each.dims[: len(axes)] == axes]
    picture = pictures(explorer.frames("map", {"job": job, "variables": names}))[-1]
    assert len(names) > 1
    for name in names:
        np.testing.assert_array_equal(whole(picture, name).ravel(), result[name].values.ravel())
    for name in job["sweep"]:
        np.testing.assert_array_equal(picture[name], result[name])


def test_the_first_points_span_the_whole_map(explorer):
    last_grid = []
    for frame in explorer.frames("map", {"job": TWINS, "variables": []}):
        last_grid = [] if "grid" in frame else last_grid
        last_grid += frame.get("point", np.array([])).tolist()
    assert sorted(last_grid) == list(range(37 * 24))
    # The coarsest lattice fits one piece, so no two threads can share it.
    lattice = [i * 24 + j for i in (0, 16, 32) for j in (0, 16)]
    at = last_grid.index(0)
    assert sorted(last_grid[at : at + 6]) == lattice


def test_the_interpreter_shows_a_preview_while_the_kernel_compiles(start_explorer, tmp_path):
    compiler, gate = tmp_path / "compiler", tmp_path / "gate"
    real = shutil.which("g++") or shutil.which("c++")
    compiler.write_text(f'#!/bin/sh\nuntil [ -e "{gate}" ]; do sleep 0.05; done\n"{real}" "$@"\n')
    compiler.chmod(0o755)
    model = {"equations": "x' = x"}
    sweep = {"x": {"from": 0.1, "to": 0.9, "points": 100}}
    job = {"model": model, "sweep": sweep, "escape": {"when": "x > 1"}}
    env = {"CHAOSWEEP_CXX": str(compiler), "CHAOSWEEP_CACHE": str(tmp_path / "cache")}
    with start_explorer(env=env) as explorer:
        frames = explorer.frames("map", {"job": job, "variables": ["escape_time"]})
        early = [next(frames)]
        while not early[-1].get("done"):
            early.append(next(frames))
        gate.touch()
        first, *_, last = pictures([*early, *frames])
    assert [(each["preview"], each["interpreted"]) for each in (first, last)] == [
        (True, True),
        (False, False),
    ]
    for picture in (first, last):
        assert whole(picture, "escape_time").ravel() == approx(-np.log(picture["x"]), abs=1e-9)


def test_without_a_compiler_it_warns_and_interprets(start_explorer, tmp_path):
    job = FORCED | {"sweep": DRIVES, "bifurcation": CHAOS}
    env = {"CHAOSWEEP_CXX": str(tmp_path / "none"), "CHAOSWEEP_CACHE": str(tmp_path)}
    with start_explorer(env=env) as explorer:
        frames = list(explorer.frames("map", {"job": job, "variables": ["period"]}))
    assert any("no C++ compiler" in frame.get("warning", "") for frame in frames)
    assert len(whole(pictures(frames)[-1], "period")) == 33


@pytest.mark.parametrize("follow", ["none", "both"])
def test_a_points_motion_passes_through_its_chaotic_section_points(explorer, follow):
    job = FORCED | {"sweep": DRIVES, "bifurcation": CHAOS | {"follow": follow}}
    request = {
        "job": job,
        "variables": ["section_phi_dot", "period"],
        "interpret": follow == "none",
    }
    picture = pictures(explorer.frames("map", request))[-1]
    point = int(np.flatnonzero(whole(picture, "period") == 0)[5])
    layout = explorer.ask("motion", {"job": job, "point": point})
    each = round(layout["period"] / layout["spacing"])
    _, samples = play(explorer, {"job": job, "point": point}, [each] * 8, first=40 * each)
    assert samples["orbit"][::each, 1].tolist() == whole(picture, "section_phi_dot")[point].tolist()


def test_the_twins_of_a_point_part_at_its_divergence_time(explorer):
    picture = pictures(explorer.frames("map", {"job": TWINS, "variables": ["divergence_time"]}))[-1]
    times = whole(picture, "divergence_time").ravel()
    point = int(np.flatnonzero(np.isfinite(times))[0])
    request = {"job": TWINS, "point": point, "ghost": "twin", "pace": 16}
    layout, samples = play(explorer, request, [5000])
    parted = np.argmax(np.abs(samples["orbit"][:, 0] - samples["ghost"][:, 0]) >= 1)
    assert parted == math.ceil(times[point] / layout["spacing"])


def test_neither_frames_nor_pace_change_an_orbit(explorer):
    request = released("double-pendulum")
    _, at_once = play(explorer, request | {"pace": 1}, [8000])
    _, in_bits = play(explorer, request | {"pace": 1}, [1, 2, 997, 3000, 1, 3999])
    _, sparse = play(explorer, request | {"pace": 8}, [1000])
    np.testing.assert_array_equal(in_bits["orbit"], at_once["orbit"])
    np.testing.assert_array_equal(sparse["orbit"], at_once["orbit"][::8])


def test_the_small_angle_ghost_is_harmonic_and_the_forces_add_up(explorer):
    request = released("ideal-pendulum", initial={"theta": 2}, parameters={"L": 2})
    layout, samples = play(explorer, request | {"ghost": "linear"}, [1000])
    times = np.arange(1000) * layout["spacing"]
    assert samples["ghost"][:, 0] == approx(2 * np.cos(math.sqrt(9.81 / 2) * times), abs=1e-8)
    names = [quantity["name"] for quantity in layout["quantities"]]
    orbit = samples["orbit"]
    assert layout["vectors"] == ["velocity", "net", "weight", "rod"]
    velocity, net, weight, rod = orbit[:, len(names) + 4 :].reshape(-1, 4, 2).swapaxes(0, 1)
    assert np.hypot(*velocity.T) == approx(2 * np.abs(orbit[:, 1]))
    assert np.hypot(*rod.T) == approx(np.abs(orbit[:, names.index("tension")]))
    assert net == approx(weight + rod, abs=1e-9)


def test_a_motion_goes_on_with_the_drives_phase_and_on_its_sphere(explorer):
    state = {"from": {"time": 4.5, "period": 3, "state": [0.3, -0.2]}}
    layout, samples = play(explorer, released("forced-pendulum") | state, [1])
    assert layout["time"] == approx(1.5 * layout["period"])
    assert samples["orbit"][0, :2].tolist() == [0.3, -0.2]

    state = {"from": {"time": 1, "period": 0, "state": [0.6, 0, 0, 1, -0.8, 0]}}
    _, samples = play(explorer, released("spherical-pendulum", parameters={"L": 2}) | state, [1])
    assert samples["orbit"][0, :6] == approx([1.2, 0, 0, 1, -1.6, 0])


@pytest.mark.parametrize("kind", [*PENDULUMS, "kapitza", "magnetic", "spherical"])
def test_every_pendulum_is_released_from_where_it_is_dragged(explorer, kind):
    name = f"{kind}-pendulum" + ("s" if kind == "coupled" else "")
    model = explorer.ask("model", {"job": {"model": {"name": name}}})
    body = max(b for b, each in enumerate(model["bodies"]) if not each["ghost"])
    assert (body == 1) == (kind in ("coupled", "double"))
    assert bool(model["bodies"][body]["length"]) == (kind not in ("forced", "kapitza", "magnetic"))

    def start(**tables):
        layout, samples = play(explorer, released(name, **tables), [1])
        size = layout["dimensions"]
        first = len(layout["quantities"]) + 2 * body * size
        return samples["orbit"][0], samples["orbit"][0, first : first + size]

    positions = [state["name"] for state in model["states"] if state["velocity"] >= 0]
    moved = {"initial": dict.fromkeys(positions[: body + 1], -1.1)}
    _, wanted = start(
        **({"parameters": {"theta0": 1.1, "phi0": 1}} if kind == "spherical" else moved)
    )
    sample, _ = start()
    right, *_, up = np.eye(wanted.size).tolist()
    state = (sample[: len(model["states"])] + [0, 0.5] * len(positions)).tolist()
    request = {"job": {"model": {"name": name}}, "body": body, "state": state}
    placed = explorer.ask(
        "place", request | {"target": [wanted[0], wanted[-1]], "right": right, "up": up}
    )
    sample, reached = start(**placed)
    assert reached[[0, -1]] == approx(wanted[[0, -1]], abs=1e-6)
    assert kind == "spherical" or not sample[1 : 2 * len(positions) : 2].any()


def test_a_drag_keeps_to_its_side_of_the_sphere_and_to_valid_starts(explorer):
    request = {"job": {"model": {"name": "spherical-pendulum"}}, "body": 0}
    request |= {"right": [1, 0, 0], "up": [0, 0, 1], "target": [0, -0.6]}
    for side in (-1, 1):
        behind = request | {"state": [0, 0, 0.6 * side, 0, -0.8, 0]}
        angles = explorer.ask("place", behind)["parameters"]
        assert math.sin(angles["theta0"]) * math.sin(angles["phi0"]) == approx(0.8 * side)
    assert "`phi_dot0`" in explorer.refusal("place", behind | {"target": [0, 0.6]})


def test_only_a_models_own_numbers_get_sliders(explorer):
    def knobs(name, swept=(), **tables):
        model = explorer.ask("model", {"job": {"model": {"name": name}, **tables}, "swept": swept})
        return {knob["name"]: knob["sets"] for knob in model["knobs"]}

    assert "share" not in knobs("double-pendulum")
    sphere = knobs("spherical-pendulum")
    assert "sway" not in sphere
    assert [sphere[name] for name in ("A", "phi0", "phi_dot0")] == ["equations", "start", "start"]
    # At this energy the model's own start is invalid, though a map over starts is not.
    assert knobs("henon-heiles", ["y"], parameters={"E": 0.01})["E"] == "start"


def test_a_skeleton_is_that_of_its_saved_job(explorer, solve):
    job = {
        "model": {"name": "henon"},
        "sweep": {"a": {"from": 0, "to": 1, "points": 64}},
        "continuation": {},
    }
    sent = explorer.ask("skeleton", {"job": job, "state": "y"})
    result = solve(explorer.ask("toml", {"job": job})["toml"])
    assert (
        sent["special_a"].tolist()
        == result.special_a.values.tolist()
        == pytest.approx([0.3675, 0.9125])
    )
    np.testing.assert_array_equal(sent["section"], result.branch_section_y.values.ravel())
    assert "unknown state `z`" in explorer.refusal("skeleton", {"job": job, "state": "z"})
    assert "makes no map" in explorer.refusal("map", {"job": job})
