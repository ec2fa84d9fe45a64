"""wrong/ holds what commit 61441dd computed for jobs in jobs/. Never write them again.

Each is wrong with the status ok, and `verify` must fail it, while it passes today's result.
"""

from pathlib import Path

import pytest

WRONG = sorted(Path(__file__).with_name("wrong").glob("*.h5"))
# These keep `verify` short. The stored results were computed with them too, and that of
# basins-thin-chaos with half the default duration.
SHORTER = {
    "basins-thin-chaos": ["lyapunov.transient=0", "lyapunov.duration=20"],
    "trough-predator": ["bifurcation.samples=20", "bifurcation.max_period=8"],
    "follow-threshold": ["bifurcation.samples=20", "lyapunov.duration=1000"],
}


@pytest.mark.thorough
@pytest.mark.parametrize("wrong", WRONG, ids=lambda path: path.stem)
def test_verify_fails_the_wrong_result_and_passes_the_right_one(cli, run_job, job, wrong):
    assert "FAILED" in cli("verify", wrong, "--points", 5, status=1).stdout
    settings = [word for change in SHORTER.get(wrong.stem, []) for word in ("--set", change)]
    said = cli("verify", run_job(job(wrong.stem), *settings), "--points", 5).stdout
    assert "passed" in said
    assert "inconclusive" not in said
