"""No bit of a result changes unless `numerics_version` does."""

import json
import platform

import pytest
from machine import lacks
from pinned import CASES, hash_file, hashes_of, run


@pytest.fixture(scope="module")
def recorded(program, tmp_path_factory):
    path = hash_file(program, tmp_path_factory.mktemp("version"))
    assert path.exists(), f"record {path.name} with tests/numerics/pinned.py"
    return json.loads(path.read_text())


@pytest.mark.parametrize("name", CASES)
def test_the_result_has_the_bits_of_its_numerics_version(program, recorded, tmp_path, name):
    # Odeint's step control calls the C library, and its code changes with Boost's version.
    if "odeint" in name and (platform.machine(), platform.libc_ver()[1]) != ("x86_64", "2.36"):
        lacks("the libraries of Debian 12 on x86-64, with which the hashes were recorded")
    found = hashes_of(run(program, tmp_path, CASES[name]))
    assert {variable: found[variable] for variable in recorded[name]} == recorded[name]
