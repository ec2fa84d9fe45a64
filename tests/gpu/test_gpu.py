"""`--device cuda`, with the real NVRTC, and its PTX run on the CPU behind driver.cpp."""

import os
import re
import signal
import subprocess
from functools import partial
from pathlib import Path

import pytest
from comparisons import JOBS, PLANE, share_on_gpu
from jobs import axis, equations, pendulum, table, until
from machine import find, finish, namespaces, open_mpi, saved_by, started, wait_for
from stored import bits, tiles

import chaosweep

HERE = Path(__file__).parent
DIAGRAM = JOBS["bifurcation"]
SLOWEST = ("impacts and contact", "sliding", "stiff", "network", "statistics", "spectrum", "ftle")
SLOW = ("trajectory", "sali", *SLOWEST)
GPU = ("run", "job.toml", "--device", "cuda")


@pytest.fixture
def gpu(cli, double):
    """Runs the program there. Keywords in capitals set the double up."""

    def run(*arguments, status=0, **settings):
        env = double | {f"DOUBLE_{key}": str(value) for key, value in settings.items()}
        return cli(*arguments, status=status, env=env)

    return run


@pytest.fixture
def job(tmp_path):
    return partial((tmp_path / "job.toml").write_text, encoding="utf-8")


@pytest.fixture(scope="session")
def diagram(run_job, program, double, tmp_path_factory):
    """Its data from the CPU. Its kernel is then ready for several processes at once."""
    path = run_job(DIAGRAM)
    command = [program, "check", path.with_suffix(".toml"), "--device=cuda"]
    subprocess.run(command, env=os.environ | double, cwd=path.parent, check=True)
    return bits(path)


@pytest.mark.parametrize(
    ("name", "architecture"),
    [pytest.param(name, 90, marks=[pytest.mark.thorough] * (name in SLOW)) for name in JOBS]
    + [pytest.param(name, 80, marks=pytest.mark.thorough) for name in JOBS if name not in SLOWEST],
)
def test_results_have_the_bits_of_the_cpu(gpu, job, run_job, tmp_path, name, architecture):
    job(JOBS[name])
    assert share_on_gpu(gpu(*GPU, ARCH=architecture, FOLDER=tmp_path).stderr) >= 50
    assert bits(tmp_path / "job.h5") == bits(run_job(JOBS[name]))
    (ptx,) = tmp_path.glob("*.ptx")
    assert f".target sm_{architecture}\n" in ptx.read_text()


def test_the_pendulum_stays_in_registers(gpu, job, tmp_path):
    job(DIAGRAM)
    assert "Double 0, for [bifurcation]" in gpu("check", *GPU[1:], FOLDER=tmp_path).stdout
    (ptx,), (cubin,) = tmp_path.glob("*.ptx"), tmp_path.glob("*.cubin")
    assert ".local" not in ptx.read_text()
    # The assembler spills some. In the section .nv.info, attribute 0x11 is a function's frame.
    frames = re.findall(b"\x04\x11\x08\x00....(....)", cubin.read_bytes(), re.S)
    assert 0 < max(int.from_bytes(frame, "little") for frame in frames) <= 384


def test_a_kernel_with_one_wrong_bit_is_not_trusted(gpu, job, diagram, tmp_path):
    job(DIAGRAM)
    assert "different bits" in gpu(*GPU, status=1, MUTATE=1).stderr
    assert tiles(tmp_path / "job.h5") == []
    # One that passes that trial, which is a single block, still fails the comparison of files.
    gpu(*GPU, MUTATE=2)
    assert bits(tmp_path / "job.h5") != diagram


def test_shards_kills_and_stops_mix_the_two(gpu, cli, job, program, double, diagram, tmp_path):
    job(DIAGRAM)
    cli("run", "job.toml", "--shard", "0/8")
    gpu(*GPU, "--shard", "1/8")
    for number, status in (signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 3):
        with started([program, *GPU, "--threads=1"], cwd=tmp_path, env=os.environ | double) as run:
            wait_for(lambda: saved_by(run.pid))
            run.send_signal(number)
            assert finish(run)[0] == status
    assert "resumed" in cli("run", "job.toml").stderr
    assert bits(tmp_path / "job.h5") == diagram


def test_one_thread_fills_the_device_and_stops_amid_long_orbits(
    job, program, double, diagram, tmp_path
):
    job(DIAGRAM.replace("40 periods", "1e8 periods") + table("integrator", stop_early=False))
    with started([program, *GPU, "--threads=1"], cwd=tmp_path, env=os.environ | double) as run:
        # The double runs 8 blocks at once, which takes the orbits of many tiles.
        wait_for((tmp_path / "launched-8-blocks").exists)
        run.terminate()
        assert finish(run)[0] == 3


def test_every_failure_of_the_driver_is_told_and_loses_nothing(gpu, job, diagram, tmp_path):
    job(DIAGRAM)
    functions = re.findall(r"^CUresult (cu\w+)", (HERE / "driver.cpp").read_text(), re.M)
    for function in functions:
        if not re.search("ErrorString|Release|Free|Unload", function):
            versioned = function + "_v2" * bool(re.search("Mem|Flags", function))
            told = gpu(*GPU, status=1, FAIL=versioned).stderr
            assert f"{versioned} failed on the GPU: out of memory" in told
    told = gpu(*GPU, "--threads=1", status=1, FAIL="cuMemcpyDtoHAsync_v2", AFTER=60).stderr
    assert "finished work is kept" in told
    gpu(*GPU)
    assert bits(tmp_path / "job.h5") == diagram


@pytest.mark.parametrize(
    ("device", "settings", "status", "words"),
    [
        ("cuda", {"VERSION": 11080}, 1, "too old: it is for CUDA 11.8"),
        ("cuda", {"COUNT": 0}, 1, "finds no GPU"),
        ("cuda", {"ARCH": 50}, 1, "compute capability, 5.0, is too old"),
        ("cuda:2", {"COUNT": 2}, 1, "sees 2 GPUs"),
        *[(name, {}, 2, "cpu, cuda or cuda:N") for name in ("gpu", "cuda:", "cuda:-1", "cuda0")],
    ],
)
def test_a_device_that_cannot_serve_is_a_clear_error(gpu, job, device, settings, status, words):
    job(DIAGRAM)
    assert words in gpu("run", "job.toml", "--device", device, status=status, **settings).stderr


@pytest.mark.parametrize(
    ("library", "words"), [("libcuda.so.1", "has no usable GPU"), ("libnvrtc.so.13", "[cuda]")]
)
def test_a_library_that_cannot_be_loaded_is_named(cli, job, double, tmp_path, library, words):
    job(DIAGRAM)
    for broken in library, "libnvrtc.so.12":
        (tmp_path / broken).touch()
    env = double | {"LD_LIBRARY_PATH": f"{tmp_path}:{double['LD_LIBRARY_PATH']}"}
    told = cli(*GPU, status=1, env=env).stderr
    assert library in told
    assert words in told


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (pendulum(1.2) + until(1), ""),
        (pendulum(1.2) + PLANE + until(1) + table("integrator", method="odeint-bs"), "no kernel"),
        (
            equations("\n".join(f"x{i}' = -x{i}" for i in range(33)))
            + "[sweep]\n"
            + axis("x0", 0, 1, 2100)
            + until(1),
            "33 states",
        ),
    ],
    ids=["small", "odeint", "large"],
)
def test_other_work_goes_to_the_cpu(gpu, job, text, warning):
    job(text)
    told = gpu(*GPU).stderr
    assert share_on_gpu(told) == 0
    assert warning in told
    assert ("runs on the CPU" in told) == bool(warning)


def test_each_rank_takes_a_gpu_of_its_own(job, program, double, diagram, tmp_path):
    job(DIAGRAM)
    ranks = [find("mpirun"), "--bind-to", "none", "-n", 2, program.with_name("chaosweep-mpi")]
    with namespaces() as inside:
        env = double | {"DOUBLE_COUNT": "3"}
        inside.run(*open_mpi(inside), *ranks, *GPU, folder=tmp_path, env=env)
    assert sorted(path.name[-1] for path in tmp_path.glob("used-device-*")) == ["0", "1"]
    assert bits(tmp_path / "job.h5") == diagram


def test_submit_asks_for_a_gpu_for_each_shard(cli, job):
    job(DIAGRAM)
    submit = partial(cli, "submit", "job.toml", "--shards=2", "--dry-run")
    _, shards, merge = submit("--device=cuda").stdout.split("==> ")
    assert "#SBATCH --gres=gpu:1\n" in shards
    assert "--device=cuda" in shards
    assert "gres" not in merge
    assert "#SBATCH --gres" not in submit("--device=cuda", "--", "--gpus=h100:1").stdout
    assert "no number" in submit("--device=cuda:1", status=2).stderr


def test_python_chooses_the_device(job, double, diagram, program, tmp_path, monkeypatch):
    job(DIAGRAM)
    monkeypatch.chdir(tmp_path)
    for name, value in (double | {"DOUBLE_COUNT": "2", "CHAOSWEEP_PROGRAM": str(program)}).items():
        monkeypatch.setenv(name, value)
    chaosweep.run("job.toml", "job.h5", device="cuda:1", progress=False).close()
    assert (tmp_path / "used-device-1").exists()
    assert bits(tmp_path / "job.h5") == diagram
