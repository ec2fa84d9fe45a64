"""Results that xarray, netCDF's tools or h5py have saved again."""

import shutil
import subprocess

import h5py
import numpy as np
import pytest
import xarray as xr
from jobs import axis, pendulum, table
from machine import find

import chaosweep

JOB = (
    pendulum()
    + "[sweep]\n"
    + axis("q", 0.5, 0.6, 3)
    + axis("F_d", 0.2, 0.8, 3)
    + table("bifurcation", transient="60 periods", samples=4, max_period=2, follow="both")
)


@pytest.fixture
def original(run_job, tmp_path):
    (tmp_path / "job.toml").write_text(JOB)
    return run_job(JOB)


def by_xarray(change=lambda data: data, **options):
    def save(source, target):
        change(xr.load_dataset(source, decode_timedelta=False)).to_netcdf(target, **options)

    return save


def by_nccopy(source, target):
    subprocess.run([find("nccopy"), source, target], check=True)


def with_additions(source, target):
    shutil.copy(source, target)
    with h5py.File(target, "a") as file:
        file.create_group("notes")["fit"] = [1, 2]


def by_h5py(source, target):
    with h5py.File(source) as old, h5py.File(target, "w") as new:
        new.attrs.update(old.attrs)
        for name, variable in old.items():
            new.create_dataset(name, data=variable[()], dtype=variable.dtype)


WHOLE = {
    "netcdf4": by_xarray(engine="netcdf4"),
    "h5netcdf": by_xarray(engine="h5netcdf"),
    "a new variable": by_xarray(lambda data: data.assign(twice=2 * data.period)),
    "nccopy": by_nccopy,
    "a group": with_additions,
    "h5py": by_h5py,
}
EDITED = {
    "`F_d` has 2 values along `F_d`, where the job has 3": lambda data: data.isel(F_d=[0, 1]),
    "`F_d` has other values": lambda data: data.sortby("F_d", ascending=False),
    "`sample` has other values": lambda data: data.sortby("sample", ascending=False),
    "`direction` has other values": lambda data: data.isel(direction=[1, 0]),
    "dimensions in another order": lambda data: data.transpose("F_d", "q", ...),
    "`q` has 0 dimensions": lambda data: data.isel(q=1),
    "lacks the variable `section_phi`": lambda data: data.drop_vars("section_phi"),
}


@pytest.mark.parametrize("way", WHOLE)
def test_a_whole_copy_serves_as_the_result(cli, original, tmp_path, way):
    WHOLE[way](original, tmp_path / "job.h5")
    assert "job.h5: complete" in cli("info", "job.h5").stdout
    assert "passed" in cli("verify", "job.h5", "--points=2").stdout
    assert "already holds" in cli("run", "job.toml").stderr
    cli("replay", "job.h5", "--at", "q=0.5", "F_d=0.5", "direction=up", "-o", "orbit.h5")


@pytest.mark.parametrize("cause", EDITED)
def test_an_edited_copy_is_never_taken_for_the_whole(cli, original, tmp_path, cause):
    by_xarray(EDITED[cause], engine="netcdf4")(original, tmp_path / "job.h5")
    before = (tmp_path / "job.h5").read_bytes()
    for command in ("verify job.h5", "run job.toml", "merge job.h5"):
        assert cause in cli(*command.split(), status=2).stderr
    assert cause in cli("info", "job.h5").stdout
    assert (tmp_path / "job.h5").read_bytes() == before


@pytest.mark.parametrize("cause", ["`F_d` has other values", "dimensions in another order"])
def test_a_figure_reads_an_edited_copy_by_its_coordinates(original, tmp_path, cause):
    by_xarray(EDITED[cause], engine="netcdf4")(original, tmp_path / "job.h5")
    pictures = []
    for path in (original, tmp_path / "job.h5"):
        with chaosweep.open(path) as data:
            canvas = chaosweep.plot(data, x="F_d", at={"q": 0.6}).figure.canvas
            canvas.draw()
            pictures.append(np.array(canvas.buffer_rgba()))
    np.testing.assert_array_equal(*pictures)


def test_a_classic_netcdf_file_is_named(cli, original, tmp_path):
    by_xarray(lambda data: data[["section_phi"]], format="NETCDF3_64BIT")(
        original, tmp_path / "a.nc"
    )
    assert "classic netCDF" in cli("info", "a.nc", status=2).stderr
    with pytest.raises(chaosweep.InputError, match="classic netCDF"):
        chaosweep.open(tmp_path / "a.nc")
