"""`examples`, `schema` and `completion`."""

import json
import os
import subprocess

import jsonschema
import pytest
import tomllib
from jobs import EXAMPLES
from machine import find

ROOT = EXAMPLES.parent


def test_the_examples_are_listed_and_printed(cli):
    listed = dict(line.split(maxsplit=1) for line in cli("examples").stdout.splitlines())
    assert set(listed) == {path.stem for path in EXAMPLES.glob("*.toml")}
    assert listed["rossler-spectra"] == "Spectra along Rössler's cascade."
    for name in ("basins", "examples/basins.toml"):
        assert cli("examples", name).stdout == (EXAMPLES / "basins.toml").read_text("utf-8")
    assert "did you mean `basins`" in cli("examples", "basin", status=2).stderr


def test_the_schema_takes_every_job_and_marks_misspelt_keys(cli):
    schema = json.loads(cli("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for folder in ("examples", "src/model/builtin", "tests/fuzz/seeds/job"):
        for path in (ROOT / folder).glob("*.toml"):
            validator.validate(tomllib.loads(path.read_text("utf-8")))
    for slip in (
        "bifurcaton = {}",
        "bifurcation.sampels = 5",
        "sweep.rho = { from = 0, to = 1, ponts = 5 }",
        "integrator.method = 'rk5'",
        "events = [{ wen = 'x = 0' }]",
    ):
        assert not validator.is_valid(tomllib.loads(f"model.name = 'lorenz'\n{slip}")), slip


SHELLS = {
    "bash": 'eval "$(chaosweep completion bash)"; read -ra COMP_WORDS <<<"$1."; '
    "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMP_WORDS[-1]=${COMP_WORDS[-1]%.}; _chaosweep; "
    'printf "%s\\n" "${COMPREPLY[@]}"',
    # As zsh calls a function of bash's.
    "zsh": 'eval "$(chaosweep completion zsh)"; '
    "[[ $_comps[chaosweep] == *_chaosweep* ]] || exit 1; "
    "words=(${=1}); COMP_WORDS=($words); COMP_CWORD=$(($#words - 1)); "
    'compgen -F _chaosweep -- "$words[-1]"',
    "fish": "chaosweep completion fish | source; complete --do-complete $argv[2] | cut -f1",
}


@pytest.mark.thorough
@pytest.mark.parametrize("shell", SHELLS)
def test_a_shell_completes_commands_options_and_names(program, tmp_path, shell):
    env = os.environ | {"PATH": f"{program.parent}:{os.environ['PATH']}", "HOME": str(tmp_path)}
    for typed, offered in {
        "ver": ["verify"],
        "submit --at": ["--at-once"],
        "plot --vari": ["--variable"],
        "models lor": ["lorenz"],
        "examples double-g": ["double-gyre"],
        "run job.toml --device cu": ["cuda"],
    }.items():
        command = [find(shell), "-c", SHELLS[shell], shell, f"chaosweep {typed}"]
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
        assert done.stdout.split() == offered, (typed, done.stderr)
