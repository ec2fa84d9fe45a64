"""Machines that lack something: a compiler, a place to execute from, a library, or Python."""

import os
import re
import subprocess
import venv
from pathlib import Path

import pytest
import xarray as xr
from machine import lacks

ROOT = Path(__file__).parent.parent.parent
RESULT = ROOT / "tests/fixtures/format-1-followed.h5"
JOB = """
[model]
equations = "x'' = -sin(x) + exp(-x'^2)*cos(t)"
[sweep]
x = [0.5, 3]
[trajectory]
duration = 200
samples = 3
"""


OLD_COMPILER = "#!/bin/sh\necho 'g++: error: unrecognized option -std=c++20' >&2\nexit 1\n"


def need_mounts():
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"], check=False).returncode:
        lacks("the right to mount in a namespace")


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def assert_same_bits(folder, solve):
    xr.testing.assert_identical(
        xr.load_dataset(folder / "job.h5", decode_timedelta=False), solve(JOB)
    )


def without_compilers(program, folder):
    """The start of a command line, under which even the compiler that built the program is gone."""
    cache = (program.parent.parent / "CMakeCache.txt").read_text()
    built_by = re.search("CMAKE_CXX_COMPILER:.*=(.*)", cache)[1]
    hide = f'mount --bind /dev/null {built_by} && PATH={folder}/bin exec "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", hide, "sh"]


@pytest.mark.parametrize("cause", ["no C++ compiler was found", "`g++` is older than GCC 11"])
def test_with_no_fit_compiler_a_job_gives_the_same_bits(program, tmp_path, solve, cause):
    (tmp_path / "job.toml").write_text(JOB)
    if "older" in cause:
        script(tmp_path / "bin/g++", OLD_COMPILER)
    need_mounts()
    command = [*without_compilers(program, tmp_path), program, "run", "job.toml"]
    env = os.environ | {"CHAOSWEEP_CXX": "", "CHAOSWEEP_CACHE": "empty"}
    done = subprocess.run(
        command, cwd=tmp_path, env=env, capture_output=True, text=True, check=True
    )
    assert cause in done.stderr
    assert re.search(r"warning: .*apt install g\+\+.*interpreted.* \d+ times", done.stderr)
    assert_same_bits(tmp_path, solve)


def test_an_old_compiler_gives_way_to_the_one_that_built_the_program(cli, tmp_path, solve):
    (tmp_path / "job.toml").write_text(JOB)
    for name in ("g++", "c++", "clang++"):
        script(tmp_path / "bin" / name, OLD_COMPILER)
    path = f"{tmp_path}/bin:{os.environ['PATH']}"
    done = cli(
        "run", "job.toml", env={"PATH": path, "CHAOSWEEP_CXX": "", "CHAOSWEEP_CACHE": "empty"}
    )
    assert "warning" not in done.stderr
    assert_same_bits(tmp_path, solve)


def test_kernels_are_loaded_from_a_noexec_mount(program, tmp_path, solve):
    (tmp_path / "job.toml").write_text(JOB)
    (tmp_path / "noexec").mkdir()
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mounted += ['mount -t tmpfs -o noexec tmpfs noexec && exec "$@"', "sh"]
    need_mounts()
    done = subprocess.run(
        [*mounted, program, "run", "job.toml"],
        cwd=tmp_path,
        env=os.environ | {"CHAOSWEEP_CACHE": "noexec", "TMPDIR": "noexec"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "warning" not in done.stderr
    assert_same_bits(tmp_path, solve)


def test_a_python_without_the_packages_is_named(cli, tmp_path):
    venv.create(tmp_path / "bare")
    bare = {"CHAOSWEEP_PYTHON": "bare/bin/python"}
    message = cli("plot", RESULT, "-o", "figure.png", env=bare, status=1).stderr
    assert re.fullmatch(
        r"chaosweep: error: figures need the Python package .*bare/bin/python lacks.*\n", message
    )


def test_an_ffmpeg_without_h264_is_named(cli, run_job, tmp_path):
    script(tmp_path / "bin/ffmpeg", "#!/bin/sh\necho ' V.S... mpeg4  MPEG-4 part 2'\n")
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    done = cli("plot", run_job(JOB), "--at", "x=3", "-o", "film.mp4", env=env, status=1)
    assert "no H.264 encoder" in done.stderr
    assert not (tmp_path / "film.mp4").exists()


@pytest.mark.thorough
def test_an_installed_program_finds_the_libraries_of_a_module(tmp_path):
    (tmp_path / "module").mkdir()
    (tmp_path / "answer.cpp").write_text("int answer() { return 42; }")
    (tmp_path / "main.cpp").write_text("int answer(); int main() { return answer(); }")
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(client CXX)
        include("{ROOT}/scripts/cmake/rpath.cmake")
        add_executable(client main.cpp)
        target_link_libraries(client "{tmp_path}/module/libanswer.so")
        install(TARGETS client)""")
    steps = """c++ -shared -fPIC answer.cpp -o module/libanswer.so -Wl,-soname,libanswer.so
        export LIBRARY_PATH=$PWD/module
        cmake -B build -G Ninja && cmake --build build && cmake --install build --prefix prefix"""
    subprocess.run(["sh", "-ec", steps], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "prefix/bin/client"], check=False).returncode == 42


@pytest.mark.thorough
def test_a_library_that_is_too_old_is_named_with_the_way_out(tmp_path):
    (tmp_path / "cpp-httplib.pc").write_text(
        "Name: cpp-httplib\nDescription: old\nVersion: 0.10.3\n"
    )
    command = [
        "cmake",
        "-S",
        ROOT,
        "-B",
        tmp_path / "build",
        "-DCMAKE_DISABLE_FIND_PACKAGE_httplib=ON",
    ]
    env = os.environ | {"PKG_CONFIG_PATH": str(tmp_path)}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    message = " ".join(done.stderr.split())
    assert "httplib 0.11 or later" in message
    assert "conda env create" in message
