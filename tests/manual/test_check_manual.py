"""scripts/check-manual passes a true page, and finds each kind of fault in a false one."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]

TRUE_PAGE = r"""# A `true` page

[Here](#a-true-page), and `scripts/build`.

```sh
mkdir inner && cd inner
export WORD=kept
chaosweep run \
  absent.toml  # exits with 2
```

```text
# note.txt
saved
```

```python
import os
word = os.environ["WORD"]
```

```python
print(word, "in", os.getcwd(), open("note.txt").read())
```

<!-- printed -->
```text
kept in .../inner # note.txt
saved
```

<!-- run by: RUNNER -->
```sh
sudo apt-get install --yes ./some.deb
```
"""

# A fault, and a part of its message.
FALSE_PARTS = {
    "[a](absent.md)": "absent.md does not exist",
    "[a](#absent)": "no heading #absent",
    "`examples/absent.toml`": "examples/absent.toml does not exist",
    "```sh\nfalse | cat\ntrue\n```": "status 1",
    "```sh\ntest -e absent && true\ntrue\n```": "before && failed",
    "```sh\ntrue  # exits with 3\n```": "status 0, and not 3",
    "```python\n1 / 0\n```": "ZeroDivisionError",
    "<!-- printed -->\n```text\nnever\n```": "'never' was not printed",
    "```bash\ntrue\n```": "name the block's language",
    "```sh\n# unused.sh\nfalse\n```": "no command of the page runs unused.sh",
    "```toml\na = 2/3\n```": "not TOML",
    '```toml\n[model]\nname = "lorentz"\n[lyapunov]\n```': "did you mean `lorenz`",
    "<!-- run by: absent.py -->\n```sh\ntrue\n```": "absent.py, which does not exist",
    "<!-- run by: RUNNER -->\n```sh\napt-get remove --purge x\n```": "lacks remove, --purge",
}


def check(folder, text, *options):
    page, runner = folder / "page.md", folder / "runner.sh"
    runner.write_text("# apt-get remove --purge\napt-get install --yes $package\n")
    page.write_text(text.replace("RUNNER", str(runner)))
    command = [ROOT / "scripts/check-manual", page, *options]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_true_page_passes(tmp_path):
    done = check(tmp_path, TRUE_PAGE)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_runner_can_fetch_its_commands(tmp_path):
    done = check(tmp_path, TRUE_PAGE, "--run-by", tmp_path / "runner.sh")
    assert done.stdout == "sudo apt-get install --yes ./some.deb\n"


def test_each_fault_is_reported_in_its_place(tmp_path):
    done = check(tmp_path, "\n\n".join(FALSE_PARTS) + "\n")
    assert done.returncode == 1
    messages = re.split(r"^    \S*page\.md:\d+: ", done.stdout, flags=re.MULTILINE)[1:]
    for message, expected in zip(messages, FALSE_PARTS.values(), strict=True):
        assert expected in message
