"""wrong/ holds what commit 61441dd computed for jobs in jobs/. Never write them again.

Each is wrong with the status ok, and `verify` must fail it, while it passes today's result.
"""

from pathlib import Path

import pytest

WRONG = sorted(Path(__file__).with_name("wrong").glob("*.h5"))


@pytest.mark.thorough
@pytest.mark.parametrize("wrong", WRONG, ids=lambda path: path.stem)
def test_verify_fails_the_wrong_result_and_passes_the_right_one(cli, run_job, job, wrong):
    assert "FAILED" in cli("verify", wrong, "--points", 8, status=1).stdout
    assert "passed" in cli("verify", run_job(job(wrong.stem)), "--points", 8).stdout
