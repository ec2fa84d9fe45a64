"""Shards in any number and order, twice over, and with damaged journals."""

import json
import os
import random
import resource
from contextlib import ExitStack

import pytest
import xarray as xr
from jobs import axis, pendulum, table, until
from machine import finish
from stored import all_records, bits, flip_bit, header, journals, records, tiles


def run_shards(cli, count, shards=None, *arguments):
    for shard in range(count) if shards is None else shards:
        cli("run", "job.toml", "--shard", f"{shard}/{count}", *arguments)


def run_at_once(start, commands, **options):
    with ExitStack() as stack:
        processes = [stack.enter_context(start(*command, **options)) for command in commands]
        for process in processes:
            status, messages = finish(process)
            assert status == 0, messages


def test_duplicate_workers_change_no_bit(start, sweep):
    run_at_once(start, [("run", "job.toml", "--shard", f"{i % 2}/2") for i in range(4)])
    assert len(journals(sweep.result)) == 4
    run_at_once(start, [("merge", "job.h5")] * 3)
    assert sweep.is_right()
    sweep.result.unlink()
    run_at_once(start, [("run", "job.toml")] * 3)
    assert sweep.is_right()


def test_the_number_of_shards_may_change_and_no_tile_is_computed_twice(cli, sweep):
    run_shards(cli, 6, [0, 3])
    run_shards(cli, 4, [1, 2])
    run_shards(cli, 5, [4])
    assert "of 5 shards these are missing: --array=0-3" in cli("merge", "job.h5", status=3).stderr
    run_shards(cli, 2)
    done = tiles(sweep.result)
    assert done == list(range(len(done)))
    cli("merge", "job.h5")
    assert sweep.is_right()


def test_a_plain_run_finishes_what_shards_began(cli, sweep):
    run_shards(cli, 3, [0, 2])
    assert "resumed" in cli("run", "job.toml").stderr
    assert sweep.is_right()


def test_every_analysis_can_be_sharded_with_followed_lines(cli, run_job, tmp_path):
    job = (
        pendulum()
        + "[sweep]\n"
        + axis("phi", -3, 3, 20)
        + axis("F_d", 1.3, 1.4, 2)
        + table("bifurcation", transient="20 periods", samples=4, max_period=4, follow="both")
        + table("basins")
        + table("divergence", duration=300)
        + table("escape", when=["phi > 10"], duration=50)
        + table("lyapunov", transient=0, duration="20 periods")
        + table("trajectory", duration=10, samples=3, offset=1e-5)
        + table("oscillation", transient="20 periods")
    )
    (tmp_path / "job.toml").write_text(job)
    run_shards(cli, 3)
    assert tiles(tmp_path / "job.h5") == [0, 1, 2]
    cli("merge", "job.h5")
    assert bits(tmp_path / "job.h5") == bits(run_job(job, "--threads", 1))


def test_damage_anywhere_in_the_journals_loses_only_work(cli, sweep):
    run_shards(cli, 3)
    whole = {path: path.read_bytes() for path in journals(sweep.result)}
    dice = random.Random(1)
    by_shard = sorted(whole, key=lambda path: header(path)["shard"])
    first = records(by_shard[0])
    places = [
        first[0].start + 5,  # The header.
        first[1].start + 5,  # A survey, or the first tile.
        first[2].start - 20,  # A frame.
        *(dice.randrange(first[0].start, len(whole[by_shard[0]])) for _ in range(3)),
    ]
    for place in places:
        by_shard[0].parent.mkdir(exist_ok=True)
        for path, content in whole.items():
            path.write_bytes(content)
        flip_bit(by_shard[0], place)
        os.truncate(by_shard[2], dice.randrange(len(whole[by_shard[2]])))
        cli("merge", "job.h5", status=3)
        assert not sweep.result.exists()
        run_shards(cli, 3, [0, 2])
        cli("merge", "job.h5")
        assert sweep.is_right()
        sweep.result.unlink()


@pytest.mark.parametrize("finish_with", [[], ["--shard", "0/1"]], ids=["run", "shard"])
def test_a_run_mends_damage_that_no_merge_has_reported(cli, sweep, finish_with):
    run_shards(cli, 1)
    (journal,) = journals(sweep.result)
    for record in records(journal)[-9::4]:
        flip_bit(journal, record.start + 3)
    assert "resumed" in cli("run", "job.toml", *finish_with).stderr
    cli("merge", "job.h5")
    assert sweep.is_right()


def test_once_a_merge_has_found_damage_every_command_knows_the_shards(cli, sweep):
    run_shards(cli, 5)
    for journal in journals(sweep.result):
        if header(journal)["shard"] in (1, 2, 4):
            flip_bit(journal, records(journal)[-1].start + 3)
    assert "--array=1-2,4" in cli("merge", "job.h5", status=3).stderr
    assert json.loads(cli("info", "job.h5", "--json").stdout)["missing_shards"] == "1-2,4"
    assert "--array=1-2,4" in cli("submit", "job.toml", "--shards", 5, "--dry-run").stdout
    run_shards(cli, 5, [1, 2, 4])
    cli("merge", "job.h5")
    assert sweep.is_right()


def test_a_damaged_survey_is_named_as_a_missing_shard(cli, sweep_of):
    sweep = sweep_of("basins")
    run_shards(cli, 1)
    (journal,) = journals(sweep.result)
    flip_bit(journal, next(record for record in records(journal) if record.is_piece).start)
    assert "--array=0" in cli("merge", "job.h5", "--partial", status=3).stderr
    assert not sweep.result.exists()
    run_shards(cli, 1)
    cli("merge", "job.h5")
    assert sweep.is_right()


def test_shards_share_a_survey_that_was_prepared_in_turns(cli, sweep_of):
    sweep = sweep_of("slices")
    run_shards(cli, 3, None, "--prepare")
    assert tiles(sweep.result) == []
    run_shards(cli, 2)
    assert sum(record.is_piece for record in all_records(sweep.result)) == 24
    cli("merge", "job.h5")
    assert sweep.is_right()


def test_a_partial_result_is_marked_and_replaces_no_complete_one(cli, sweep):
    run_shards(cli, 2, [1])
    summary = cli("info", "job.h5").stdout
    for words in ("unfinished", "progress", "time left", "missing_shards     0"):
        assert words in summary
    cli("merge", "job.h5", "--partial", status=3)
    part = xr.load_dataset(sweep.result)
    assert part.attrs["partial"] == 1
    assert set(part.status.values.ravel()) == {0, 255}
    cli("run", "job.toml")
    assert sweep.is_right()

    run_shards(cli, 2, [1], "--set", "parameters.q=0.9", "--force")
    assert "move it away" in cli("merge", "job.h5", "--partial", status=2).stderr
    assert bits(sweep.result) == sweep.expected


def test_a_job_with_a_long_list_of_points_is_sharded_like_any_other(cli, run_job, tmp_path):
    rows = "".join(f"{1 + i / 9973!r}\n" for i in range(5000))
    (tmp_path / "drives.csv").write_text("F_d\n" + rows)
    job = pendulum() + table("points", file=str(tmp_path / "drives.csv")) + until(10)
    (tmp_path / "job.toml").write_text(job)
    expected = bits(run_job(job))
    run_shards(cli, 3)
    (tmp_path / "drives.csv").unlink()
    assert "job_sum" in header(journals(tmp_path / "job.h5")[0])
    cli("merge", "job.h5")
    assert bits(tmp_path / "job.h5") == expected


def test_a_hundred_tasks_on_one_cold_cache_compile_once(cli, start, run_job, tmp_path):
    job = pendulum() + "[sweep]\n" + axis("F_d", 1, 1.5, 50_000) + until(10)
    (tmp_path / "job.toml").write_text(job)
    compiler = tmp_path / "counting-compiler"
    compiler.write_text('#!/bin/sh\necho >> compilations\nexec c++ "$@"\n')
    compiler.chmod(0o755)
    env = os.environ | {"CHAOSWEEP_CACHE": "cache", "CHAOSWEEP_CXX": str(compiler)}
    run_at_once(start, [("run", "job.toml", "--shard", f"{i}/100") for i in range(100)], env=env)
    assert (tmp_path / "compilations").read_text() == "\n"
    assert len(list(tmp_path.glob("cache/kernels/*"))) == 1
    # There are more journals than it may have open.
    cli("merge", "job.h5", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert bits(tmp_path / "job.h5") == bits(run_job(job))
