"""Makes docs/gallery.md and its images. Each caption is the comment that opens its example."""

import math
import shlex
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from .pages import ROOT

# By heading, the examples and the options of their figures.
GROUPS = {
    "Diagrams and sections": {
        "bifurcation": "",
        "rossler": "",
        "bifurcation-lyapunov": "",
        "hysteresis": "",
        "duffing-section": "",
        "henon-heiles": "",
        "lorenz-maxima": "",
    },
    "Branches and bifurcations": {
        "skeleton": "",
        "resonance-branches": "--variable amplitude",
        "bifurcation-curves": "--variable period",
        "mathieu": "",
        "kapitza-window": "--clim -0.1:2",
    },
    "Maps over starts": {
        "wada-basins": "",
        "magnetic-basins": "",
        "basins": "",
        "basin-stability": "--variable attractor_fraction",
        "flip-times": "--cmap turbo",
        "divergence-map": "--cmap magma",
    },
    "Maps over parameters": {
        "lyapunov-map": "--clim -0.45:0.25",
        "arnold-tongues": "--variable period",
        "spherical-chaos": "",
        "parameter-cube": "--variable period --at omega_f=0.6",
    },
    "Averages, spectra and indicators of chaos": {
        "harvester-power": "--variable mean_power",
        "rossler-spectra": "",
        "double-gyre": "",
        "henon-heiles-sali": "--variable sali",
        "safe-basin": "--variable safe_fraction",
        "spike-intervals": "--variable return_time",
    },
    "Twins": {"twins": "--panel 1 --panel 3", "twins-square-wave": "--panel 1 --panel 3"},
    "The pendulum family": {
        "period-amplitude": "--variable cycle_time",
        "physical-pendulum": "--variable cycle_time",
        "energy": "--panel 1 --panel 3",
        "small-angle": "--panel 1 --panel 3",
        "damping": "--variable theta",
        "beats": "--panel 1 --panel 3",
        "resonance": "--variable amplitude",
        "resonance-hysteresis": "--variable amplitude",
        "normal-modes": "--variable theta1 --variable theta2",
        "conical": "--panel 1 --panel 2",
        "spherical-rosette": "--panel 7",
        "triple-pendulum": "--cmap turbo",
        "pendulum-chain": "--variable theta",
        "impact-pendulum": "",
    },
    "Maps, friction, networks and circuits": {
        "logistic": "",
        "henon": "",
        "kicked-rotor": "",
        "stick-slip": "--panel 1 --panel 2",
        "kuramoto": "--variable order",
        "hindmarsh-rose": "--variable x --variable z",
        "chua": "--panel 4",
    },
}

_INTRODUCTION = """\
# Gallery

Each figure comes from a job in `examples/`, drawn with the options under it:

```sh
chaosweep run examples/damping.toml
chaosweep plot damping.h5 --variable theta
```

Most take a second or two, and the largest maps about half a minute on one core. To estimate them
all on your machine:

```sh
for job in examples/*.toml; do echo "$job"; chaosweep check "$job" | grep ^time; done
```

`scripts/gallery` writes this page and its images.
"""
_SIZE = ["--width", "4.2in", "--dpi", "150"]
# The README's figure.
_BANNER = "wada-basins"
_BANNER_OPTIONS = ["--size", "7.2x3.1", "--dpi", "280", "--title", "", "--no-caption"]
# A palette makes a PNG about a third of the size, and this many colours show no steps.
_COLOURS = 224
_COLUMNS = 2
# In pixels. A larger figure is scaled down, as a browser would do.
_WIDEST = 1100


def page() -> str:
    parts = [_INTRODUCTION]
    for heading, examples in GROUPS.items():
        cells = [_cell(name, options) for name, options in examples.items()]
        cells += [""] * (-len(cells) % _COLUMNS)
        rows = [[""] * _COLUMNS, ["---"] * _COLUMNS]
        rows += [cells[at : at + _COLUMNS] for at in range(0, len(cells), _COLUMNS)]
        parts.append(f"## {heading}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows))
    return "\n".join(parts)


def _job(name: str) -> Path:
    return ROOT / "examples" / f"{name}.toml"


def _cell(name: str, options: str) -> str:
    lines = _job(name).read_text(encoding="utf-8").splitlines()
    caption = " ".join(line[2:] for line in takewhile(lambda line: line[:2] == "# ", lines))
    source = f"[{name}.toml](../examples/{name}.toml)" + f" `{options}`" * bool(options)
    return f"![{name}](gallery/{name}.png)<br>{caption}<br>{source}"


def _draw(name: str, options: list[str], image_name: str) -> None:
    result = ROOT / "build/gallery" / f"{name}.h5"
    image = ROOT / "docs/gallery" / f"{image_name}.png"
    for path in (result, image):
        path.parent.mkdir(parents=True, exist_ok=True)
    run = ["chaosweep", "run", str(_job(name)), "-o", str(result), "--quiet"]
    # The first attempt is refused if the kept result is of another job.
    if subprocess.run(run, capture_output=True, check=False).returncode != 0:
        subprocess.run([*run, "--force"], check=True)
    plot = ["chaosweep", "plot", str(result), "-o", str(image), "--quiet"]
    subprocess.run([*plot, *options], check=True)

    with Image.open(image) as drawn:
        notes = PngInfo()
        notes.add_itxt("Description", drawn.info["Description"], zip=True)
        reduced = drawn.convert("RGB").reduce(math.ceil(drawn.width / _WIDEST))
    small = reduced.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1)
    small.save(image, optimize=True, pnginfo=notes)
    print(f"{image.stat().st_size / 1000:4.0f} kB  {image.relative_to(ROOT)}", flush=True)


def main(names: list[str]) -> None:
    figures = {name: options for group in GROUPS.values() for name, options in group.items()}
    if unknown := set(names) - figures.keys():
        sys.exit(f"not in the gallery: {', '.join(sorted(unknown))}")
    for name in names or figures:
        _draw(name, [*_SIZE, *shlex.split(figures[name])], name)
        if name == _BANNER:
            _draw(name, _BANNER_OPTIONS, "banner")
    (ROOT / "docs/gallery.md").write_text(page(), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
