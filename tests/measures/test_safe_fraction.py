"""The share of initial conditions that never escape."""

import xarray as xr
from jobs import axis, equations, table
from pytest import approx

# x passes 1 within the duration if it starts above exp(-a).
GROWTH = equations("x' = a*x") + table("escape", when=["x > 1"], duration=1)
STARTS = "[sweep]\n" + axis("x", 0.0005, 0.9995, 1000)


def test_it_lies_over_the_parameters_in_any_order_of_the_axes(solve):
    for sweep in (STARTS + "a = [0.5, 2]", STARTS.replace("\n", "\na = [0.5, 2]\n", 1)):
        safe = solve(GROWTH + sweep).safe_fraction
        assert safe.dims == ("a",)
        assert safe.values == approx([0.607, 0.135])


def test_shards_merge_to_the_same_fraction_and_run_prints_it(cli, tmp_path):
    (tmp_path / "job.toml").write_text(GROWTH + table("parameters", a=2) + STARTS)
    for shard in ("0/2", "1/2"):
        cli("run", "job.toml", "--shard", shard)
    cli("merge", "job.h5")
    assert xr.load_dataset(tmp_path / "job.h5").safe_fraction.item() == approx(0.135)
    assert "13.5%" in cli("info", "job.h5").stdout
