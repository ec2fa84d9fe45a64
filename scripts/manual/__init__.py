"""Checks the manual against the program.

Each page runs from top to bottom in a fresh folder that holds a copy of examples/.

  sh, python    Run, in one shell state and one Python namespace a page. A command that is meant
                to fail ends with a comment such as `# exits with 3`.
  toml          Parsed. With [model] and an analysis, it must pass `chaosweep check`.
  # name.ext    A block whose first line is such a comment is saved as that file, and not run.

A comment on the line before a block changes that:

  <!-- printed -->       The last command block printed these lines, in this order. Three dots
                         stand for any text.
  <!-- run by: PATH -->  The block needs more than this folder, and the test or script PATH runs
                         it. PATH must hold each command, or else read the page, as it can with
                         `scripts/check-manual --run-by PATH`.

Links, anchors and quoted paths of the repository must exist, and the README must link each page.
"""
