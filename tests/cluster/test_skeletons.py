"""A skeleton has the same bits however its work is divided or broken."""

import xarray as xr
from machine import saved_by, wait_for
from stored import all_records, bits


def test_threads_and_shards_change_no_bit(cli, sweep_of):
    sweep = sweep_of("skeleton")
    assert len(sweep.expected["branch_F_d"]) > 8000
    cli("run", "job.toml", "--threads", 3)
    assert sweep.is_right()
    sweep.result.unlink()
    for shard in (2, 1):
        cli("run", "job.toml", "--shard", f"{shard}/3")
    assert "--array=0" in cli("merge", "job.h5", status=3).stderr
    cli("merge", "job.h5", "--partial", status=3)
    assert xr.load_dataset(sweep.result).sizes["branch_sample"] == 0
    cli("run", "job.toml", "--shard", "0/3")
    cli("merge", "job.h5")
    assert sweep.is_right()


def test_a_killed_run_goes_on_from_its_last_branch(cli, start, sweep_of):
    sweep = sweep_of("skeleton")
    kept = [0]
    for count in (3, 12):
        with start("run", "job.toml", "--threads", 1) as process:
            wait_for(lambda count=count: saved_by(process.pid, "is_piece") >= count, pause=0.001)
            process.kill()
        kept.append(sum(record.is_piece for record in all_records(sweep.result)))
    assert kept[0] < kept[1] < kept[2]
    cli("run", "job.toml")
    assert bits(sweep.result) == sweep.expected
