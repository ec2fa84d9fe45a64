"""Every number in a result has a checksum, and damage ends in a message."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest
import xarray as xr
from jobs import axis, equations, table
from stored import flip_bit

import chaosweep

Run = Callable[..., Any]

DECAY = equations("x' = -k*x") + table("initial", x=1)
RELEASED = Path(__file__).parents[1] / "fixtures/format-1.h5"


def sweep(points: int, samples: int) -> str:
    orbit = table("trajectory", duration=1, samples=samples)
    return DECAY + "[sweep]\n" + axis("k", 0, 1, points) + orbit


@pytest.fixture(autouse=True)
def use_the_built_program(program: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("CHAOSWEEP_PROGRAM", str(program))


@pytest.fixture(scope="module")
def sound(run_job: Run) -> bytes:
    """A result with compressed statuses, and orbits in several chunks."""
    return bytes(run_job(sweep(5000, 20)).read_bytes())


@pytest.fixture
def result(sound: bytes, tmp_path: Path) -> Path:
    (tmp_path / "job.h5").write_bytes(sound)
    return tmp_path / "job.h5"


def flip_a_value(path: Path, name: str) -> None:
    """Flips a bit in the variable's last chunk."""
    with h5py.File(path) as file:
        stored = file[name].id
        chunk = stored.get_chunk_info(stored.get_num_chunks() - 1)
    flip_bit(path, chunk.byte_offset + chunk.size // 2)


@pytest.mark.parametrize(("points", "samples"), [(1, 2), (3, 16000), (2, 32771), (97, 340)])
def test_arrays_of_any_shape_have_checksums_and_little_padding(
    run_job: Run, points: int, samples: int
) -> None:
    with h5py.File(run_job(sweep(points, samples))) as file:
        assert all(stored.fletcher32 for stored in file.values())
        orbits = file["trajectory_x"]
        assert orbits.id.get_storage_size() <= 1.025 * orbits.nbytes + 4
        exact = np.exp(-np.outer(file["k"], file["time"]))
        np.testing.assert_allclose(orbits, exact, rtol=1e-8)


@pytest.mark.parametrize("name", ["k", "status", "trajectory_x"])
def test_a_flipped_value_is_noticed(cli: Run, result: Path, name: str) -> None:
    flip_a_value(result, name)
    message = cli("verify", "job.h5", "--points", 1, status=2).stderr
    for words in ("job.h5", "damaged", f"`{name}`", "checksum"):
        assert words in message
    cli("info", "job.h5", status=0 if name == "trajectory_x" else 2)
    with pytest.raises(chaosweep.InputError, match=r"job\.h5 is damaged"):
        chaosweep.open(result).load()


def test_the_values_beside_a_damaged_chunk_can_still_be_read(cli: Run, result: Path) -> None:
    flip_a_value(result, "trajectory_x")
    cli("info", "job.h5")
    with chaosweep.open(result) as data:
        assert (data.trajectory_x[0] == 1).all()
        with pytest.raises(chaosweep.InputError, match=r"'trajectory_x' .* checksum"):
            data.trajectory_x[-1].load()


def test_a_flipped_scalar_is_noticed(cli: Run, run_job: Run, result: Path) -> None:
    job = DECAY + table("parameters", k=1) + table("escape", when="x < 0.5")
    result.write_bytes(content := run_job(job).read_bytes())
    with h5py.File(result) as file:
        flip_bit(result, content.index(file["escape_time"][()].tobytes()))
    assert "checksum" in cli("info", "job.h5", status=2).stderr
    with pytest.raises(chaosweep.InputError, match="is damaged"):
        chaosweep.open(result)


def test_a_chunk_that_the_index_has_lost_is_not_read_as_zeros(result: Path, sound: bytes) -> None:
    with h5py.File(result) as file:
        address = file["trajectory_x"].id.get_chunk_info(1).byte_offset
    # In the index, a chunk's address follows its three offsets, of 8 bytes each.
    flip_bit(result, sound.index(address.to_bytes(8, "little")) - 20)
    with pytest.raises(chaosweep.InputError, match="index of chunks"):
        chaosweep.open(result)


@pytest.mark.parametrize("unfinished", [False, True])
def test_a_broken_heap_in_a_file_without_checksums_is_refused(
    cli: Run, result: Path, unfinished: bool
) -> None:
    if unfinished:
        result.unlink()
        result.with_suffix(".toml").write_text(sweep(5000, 20))
        cli("run", "job.toml", "--shard", "0/2")
    content = bytearray(RELEASED.read_bytes())
    content[content.index(b"GCOL") + 25] ^= 8
    result.write_bytes(content)
    with pytest.raises(chaosweep.InputError, match=r"job\.h5 is damaged: its heap"):
        chaosweep.open(result)


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_a_selection_that_xarray_saved_opens(result: Path, engine: Any) -> None:
    copy = result.with_suffix(".nc")
    with chaosweep.open(result) as data:
        part = data.isel(k=[7, 3], time=1)
        part.to_netcdf(copy, engine=engine)
        with chaosweep.open(copy) as again:
            xr.testing.assert_equal(again, part)


def test_a_result_opens_without_the_program(result: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("CHAOSWEEP_PROGRAM", str(result.with_name("missing")))
    with chaosweep.open(result) as data:
        assert (data.status == 0).all()
