"""The command line: checks pages side by side, each in a process of its own."""

import argparse
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from textwrap import indent

from . import __doc__ as conventions
from .pages import ROOT, Fault, all_pages, read_page
from .reader import follow_page
from .references import reference_faults

# Only against a hang: a page takes seconds.
_PATIENCE = 600


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="scripts/check-manual",
        description=conventions,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("pages", nargs="*", type=_page, metavar="PAGE", help="such as README, jobs")
    parser.add_argument("--run-by", metavar="PATH", help="only print the sh blocks that PATH runs")
    request = parser.parse_args()
    pages = request.pages or all_pages()
    if request.run_by:
        blocks = [block for path in pages for block in read_page(path).blocks]
        texts = [b.text for b in blocks if b.run_by == request.run_by and b.language == "sh"]
        if not texts:
            parser.error(f"no block is run by {request.run_by}")
        print(*texts, sep="", end="")
        return 0

    failed = False
    for path, faults, seconds in _check_all(pages):
        name = os.path.relpath(path, ROOT)
        print(f"{'FAILED' if faults else 'ok':6} {seconds:5.1f} s  {name}", flush=True)
        for fault in sorted(faults, key=lambda fault: fault.line):
            print(indent(f"{name}:{fault.line}: {fault.message}", "    "), flush=True)
            failed = True
    return int(failed)


def _page(name: str) -> Path:
    for path in (ROOT / name, ROOT / f"{name}.md", ROOT / "docs" / name, ROOT / f"docs/{name}.md"):
        if path.suffix == ".md" and path.is_file():
            return path.resolve()
    raise argparse.ArgumentTypeError(f"there is no page '{name}'")


def _check_all(pages: list[Path]) -> Iterator[tuple[Path, list[Fault], float]]:
    waiting = sorted(pages, key=lambda path: len(read_page(path).blocks))
    running: dict[Connection, tuple[Path, multiprocessing.Process, float]] = {}
    with tempfile.TemporaryDirectory(prefix="chaosweep-manual-") as folder:
        try:
            while waiting or running:
                while waiting and len(running) < len(os.sched_getaffinity(0)):
                    path = waiting.pop()
                    ours, theirs = multiprocessing.Pipe(duplex=False)
                    process = multiprocessing.Process(target=_check, args=(path, folder, theirs))
                    process.start()
                    theirs.close()
                    running[ours] = path, process, time.monotonic()
                ready = wait(list(running), _PATIENCE)
                for connection in [c for c in running if c in ready or not ready]:
                    path, process, start = running.pop(connection)
                    faults = [Fault(1, "its commands hung, or ended Python")]
                    with suppress(EOFError):
                        faults = connection.recv() if ready else faults
                    _end(process)
                    yield path, faults, time.monotonic() - start
        finally:
            for _, process, _ in running.values():
                _end(process)


def _check(path: Path, folder: str, answer: Connection) -> None:
    os.setsid()
    os.chdir(tempfile.mkdtemp(dir=folder))
    shutil.copytree(ROOT / "examples", "examples")
    page = read_page(path)
    answer.send([*reference_faults(page), *follow_page(page)])


def _end(process: multiprocessing.Process) -> None:
    """Ends a page's process, and whatever its commands left running."""
    assert process.pid is not None
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.join()


if __name__ == "__main__":
    sys.exit(main())
