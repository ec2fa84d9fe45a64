"""Prints the Python packages that pyproject.toml lists, with those of the named extra."""

import sys
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"].get(sys.argv[1], [])
print("\n".join([*project["dependencies"], *extras]))
