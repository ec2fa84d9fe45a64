from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def job():
    """The text of a job in jobs/."""
    return lambda name: (Path(__file__).parent / "jobs" / f"{name}.toml").read_text("utf-8")
