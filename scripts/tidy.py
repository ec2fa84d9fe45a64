"""Runs clang-tidy on every source of the release build.

Nearly all of clang-tidy's time goes to the system's headers, so the sources of a unity batch are
checked as one file. They are joined, since some checks pass over what is only included. A batch
that has a finding is checked again singly, for the right file and line.

With --singly it also proves that each source compiles on its own, which takes as long again.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build/release"
CUDA_HEADERS = Path(sysconfig.get_path("purelib")) / "nvidia/cu13/include"


def read_batches() -> list[tuple[list[Path], list[str]]]:
    """The sources that are compiled together, and their flags. Each source comes once."""
    batches = []
    seen: set[Path] = set()
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        names = [unit]
        if unit.parent.name == "Unity":
            names = re.findall(r'#include "(.*)"', unit.read_text())
        sources = [Path(name).resolve() for name in names]
        sources = [path for path in sources if path not in seen and not path.is_relative_to(BUILD)]
        seen.update(sources)
        words = shlex.split(entry["command"])
        if sources:
            batches.append((sources, [*words[1 : words.index("-o")], f"-isystem{CUDA_HEADERS}"]))
    return sorted(batches, key=lambda batch: -len(batch[0]))


def complaints(source: Path, command: list[str]) -> str:
    done = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)
    return f"{source}:\n{done.stdout}{done.stderr}" if done.returncode else ""


def tidy(source: Path, flags: list[str]) -> str:
    return complaints(source, ["clang-tidy", "--quiet", str(source), "--", *flags])


def compile_singly(sources: list[Path], flags: list[str]) -> str:
    """In a batch, a source may lean on what an earlier one includes or defines."""
    command = ["c++", "-fsyntax-only", *flags]
    return "".join(complaints(source, [*command, str(source)]) for source in sources)


def findings(sources: list[Path], flags: list[str]) -> str:
    if len(sources) > 1:
        if "--singly" in sys.argv and (errors := compile_singly(sources, flags)):
            return errors
        # Under the checkout, clang-tidy finds its settings.
        with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=BUILD) as joined:
            joined.writelines(source.read_text() for source in sources)
            joined.flush()
            if not tidy(Path(joined.name), [*flags, f"-iquote{sources[0].parent}"]):
                return ""
    return "".join(tidy(source, flags) for source in sources)


def main() -> int:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(lambda batch: findings(*batch), read_batches()))
    sys.stderr.write(report)
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
