"""Journals of numerics 1. Each folder of released/ has those of three shards, and their result."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from stored import bits, journals, parts


@pytest.fixture(params=["diagram", "basins"])
def released(request):
    return Path(__file__).parent / "released" / request.param


def lay_out(released, result, shards):
    parts(result).mkdir()
    for shard in shards:
        shutil.copy(released / f"shard{shard}.journal", parts(result))


def test_they_merge_to_the_data_that_their_version_wrote(cli, released, tmp_path):
    lay_out(released, tmp_path / "old.h5", [0, 1, 2])
    assert json.loads(cli("info", "old.h5", "--json").stdout)["progress"] == 1
    cli("merge", "old.h5")
    merged, expected = bits(tmp_path / "old.h5"), bits(released / "result.h5")
    assert {name: merged[name] for name in expected} == expected


def test_no_tile_is_added_to_them_and_the_refusal_says_how_to_keep_theirs(cli, released, tmp_path):
    result = tmp_path / "old.h5"
    lay_out(released, result, [0, 2])
    facts = json.loads(cli("info", "old.h5", "--json").stdout)
    assert (facts["missing_shards"], facts["resumable"]) == ("1", False)
    (tmp_path / "old.toml").write_text(facts["job"], encoding="utf-8")
    advice = "`chaosweep merge --partial old.h5`"
    assert advice in cli("run", "old.toml", status=2).stderr
    assert advice in cli("submit", "old.toml", "--shards", 3, "--dry-run", status=2).stderr
    assert advice in cli("merge", "old.h5", status=3).stderr

    cli("merge", "--partial", "old.h5", status=3)
    assert len(journals(result)) == 2
    part, whole = xr.load_dataset(result), xr.load_dataset(released / "result.h5")
    kept = part.status.values == 0
    assert kept.sum() == facts["points_done"] == {"diagram": 36, "basins": 192}[released.name]
    name = "capture_time" if released.name == "basins" else "section_phi"
    np.testing.assert_array_equal(part[name].values[kept], whole[name].values[kept])
