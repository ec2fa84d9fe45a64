"""Runs clang-tidy on the sources named.

Nearly all of its time goes to the system's headers, so sources that are compiled alike are joined
and checked as one. A batch whose names clash, or that has a finding, is halved, down to the single
files in which findings are reported.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(__file__).parent.parent / "build/release"
LARGEST_BATCH = 8


def read_flags() -> dict[Path, tuple[str, ...]]:
    """The compiler's flags for each source, the first where it is built several times."""
    flags: dict[Path, tuple[str, ...]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags.setdefault(Path(entry["file"]).resolve(), tuple(words[1 : words.index("-o")]))
    return flags


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)


def is_clean(sources: list[Path], flags: tuple[str, ...]) -> bool:
    # Under the checkout, clang-tidy finds its settings.
    with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=BUILD) as joined:
        joined.writelines(source.read_text() for source in sources)
        joined.flush()
        flags = (*flags, f"-iquote{sources[0].parent}")
        return (
            run("clang++", "-fsyntax-only", *flags, joined.name).returncode == 0
            and run("clang-tidy", "--quiet", joined.name, "--", *flags).returncode == 0
        )


def findings(sources: list[Path], flags: tuple[str, ...]) -> str:
    if len(sources) == 1:
        done = run("clang-tidy", "--quiet", "-p", BUILD, sources[0])
        return f"{sources[0]}:\n{done.stdout}{done.stderr}" if done.returncode else ""
    if is_clean(sources, flags):
        return ""
    half = len(sources) // 2
    return findings(sources[:half], flags) + findings(sources[half:], flags)


def main() -> int:
    flags = read_flags()
    alike: dict[tuple[Path, tuple[str, ...]], list[Path]] = defaultdict(list)
    batches: list[tuple[list[Path], tuple[str, ...]]] = []
    for source in (Path(name).resolve() for name in sys.argv[1:]):
        if source in flags:
            alike[source.parent, flags[source]].append(source)
        else:
            batches.append(([source], ()))
    for (_, shared), sources in alike.items():
        count = -(-len(sources) // LARGEST_BATCH)
        batches += [(sources[i::count], shared) for i in range(count)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(lambda batch: findings(*batch), batches))
    sys.stderr.write(report)
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
