"""Figures of real results over [points]."""

import numpy as np
import pytest
from PIL import Image

import chaosweep

PENDULUM = '[model]\nname = "forced-pendulum"\n'


def test_exponents_are_scattered_over_the_varied_names(draw, run_job):
    points = "[points]\ncount = 9\nF_d = [1, 1.5]\nq = [0.3, 0.6]\n"
    data = chaosweep.open(run_job(PENDULUM + points + "[lyapunov]\nduration = 100"))
    offsets = draw(data).ax.collections[0].get_offsets()
    np.testing.assert_array_equal(offsets, np.column_stack([data["F_d"], data["q"]]))


def test_points_along_one_parameter_give_a_diagram(draw, run_job, tmp_path):
    (tmp_path / "drives.csv").write_text("F_d\n1.35\n0.9\n1.07\n")
    points = f"[points]\nfile = '{tmp_path / 'drives.csv'}'\n"
    figure = draw(run_job(PENDULUM + points + "[bifurcation]\nsamples = 4"))
    assert (figure.ax.get_xlabel(), figure.ax.get_ylabel()) == ("$F_d$", r"$\dot{\phi}$")
    assert figure.colour_at(1.35, 0.76264858).max() < 0.2
    assert figure.colour_at(0.9, 0.76264858).min() == 1


def test_random_starts_give_each_attractors_share_along_the_parameter(draw, run_job):
    tables = """
        [sweep]
        F_d = [1.34, 1.35, 1.36]
        [points]
        count = 20
        phi = [-3, 3]
        phi_dot = [-3, 3]
        [basins]
        """
    data = chaosweep.open(run_job(PENDULUM + tables))
    figure = draw(data)
    for number, line in zip((0, 1), figure.lines("attractor_fraction"), strict=True):
        assert line.get_ydata() == pytest.approx((data["basin"] == number).mean("point").values)
    with pytest.raises(chaosweep.InputError, match="along a swept parameter"):
        draw(data, variable="attractor_fraction", at={"F_d": 1.35})


def test_a_long_table_of_points_stays_out_of_the_metadata(made_up, command, cli, tmp_path):
    data = made_up("divergence", {"a": np.arange(3)}, {"divergence_time": np.ones(3)})
    head = PENDULUM + "[divergence]\n[points]\n"
    data.attrs["job"] = head + "csv = '''\nphi\n" + "0.123456789\n" * 50_000 + "'''\n"
    data.to_netcdf(tmp_path / "long.h5", engine="h5netcdf")
    assert command(tmp_path / "long.h5", "--dpi", "30")[0] == 0
    with Image.open(tmp_path / "long.png") as image:
        stored = image.info["Description"]
    assert stored.startswith(head + "# ")
    (tmp_path / "cut.toml").write_text(stored)
    assert "[points]" in cli("run", "cut.toml", status=2).stderr
