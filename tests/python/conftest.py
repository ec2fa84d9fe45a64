"""Fixtures for the Python API."""

import tempfile

import pytest


@pytest.fixture(autouse=True)
def scratch(tmp_path, tmp_path_factory, monkeypatch):
    """Works in the test's folder, and returns the one that takes the temporary files."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def growth():
    """x grows as x0 exp(rate t), and so passes 1 at t = -ln(x0) / rate."""
    return {
        "model": {"equations": "x' = rate*x"},
        "initial": {"x": 0.5},
        "sweep": {"rate": [1, 2]},
        "escape": {"when": ["x > 1"]},
    }


@pytest.fixture
def endless():
    """Minutes of work, so that it cannot end before it is stopped."""
    return {
        "model": {"equations": "x'' = -sin(x)"},
        "sweep": {"x": {"from": 0.1, "to": 1, "points": 10**7}},
        "escape": {"when": ["x > 2"], "duration": 300},
    }
