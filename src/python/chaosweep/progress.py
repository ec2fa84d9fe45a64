"""A run's progress: a bar in a notebook or on a terminal, an occasional line in a log."""

import html
import json
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

# Whether to show progress, or a function that takes the points done and their total.
Progress = bool | Callable[[int, int], object]


class _Log:
    def __init__(self) -> None:
        self._pause = 2.0
        self._due = time.monotonic() + self._pause

    def show(self, share: float, text: str) -> None:
        if time.monotonic() > self._due:
            print(f"chaosweep: {text}", file=sys.stderr, flush=True)
            self._pause = min(2 * self._pause, 300)
            self._due = time.monotonic() + self._pause

    def close(self, finished: bool) -> None:
        pass


class _Terminal:
    _BAR = 20

    def show(self, share: float, text: str) -> None:
        line = f"[{'#' * int(share * self._BAR):<{self._BAR}}] {text}"
        self._write(line[: shutil.get_terminal_size().columns - 1])

    def close(self, finished: bool) -> None:
        self._write("")

    def _write(self, line: str) -> None:
        print(f"\r\033[K{line}", end="", file=sys.stderr, flush=True)


class _Notebook:
    """One output that is updated in place. It is plain HTML, so it needs no widgets."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._output: Any = None
        self._share = 0.0

    def show(self, share: float, text: str) -> None:
        self._share = share
        content = {
            "text/plain": text,
            "text/html": f'<progress value="{share:.3f}"></progress> {html.escape(text)}',
        }
        if self._output is None:
            self._output = sys.modules["IPython.display"].display(
                content, raw=True, display_id=True
            )
        else:
            self._output.update(content, raw=True)

    def close(self, finished: bool) -> None:
        if self._output is not None:
            outcome = "done in" if finished else "stopped after"
            self.show(
                1 if finished else self._share, f"{outcome} {time.monotonic() - self._began:.1f} s"
            )


def _display() -> _Log | _Terminal | _Notebook:
    shell = sys.modules["IPython"].get_ipython() if "IPython.display" in sys.modules else None
    if hasattr(shell, "kernel"):
        return _Notebook()
    return _Terminal() if sys.stderr and sys.stderr.isatty() else _Log()


@contextmanager
def watch(progress: Progress) -> Iterator[Callable[[str], None]]:
    """Gives the function that takes the lines of `chaosweep run --json`."""
    display = _display() if progress and not callable(progress) else None

    def take(line: str) -> None:
        facts = json.loads(line)
        if facts["text"] == "ended":
            return  # Every run reports its end, however short it is, and that alone needs no bar.
        done, total = facts["resumed"] + facts["done"], facts["points"]
        if display:
            display.show(done / max(total, 1), facts["text"])
        elif callable(progress) and total > 0:
            progress(done, total)

    finished = False
    try:
        yield take
        finished = True
    finally:
        if display:
            display.close(finished)
