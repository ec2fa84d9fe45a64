"""The gallery is that of today's examples."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_page_is_what_its_script_writes_and_shows_every_example():
    command = [sys.executable, "-c", "from manual.gallery import page; print(page(), end='')"]
    page = subprocess.check_output(command, cwd=ROOT / "scripts", encoding="utf-8")
    assert (ROOT / "docs/gallery.md").read_text(encoding="utf-8") == page
    examples = {path.stem for path in (ROOT / "examples").glob("*.toml")}
    assert {path.stem for path in (ROOT / "docs/gallery").iterdir()} == examples | {"banner"}
    assert all(f"(gallery/{name}.png)" in page for name in examples)
