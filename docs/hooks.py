"""MkDocs hook: put every command's options into the command reference."""

import re
import subprocess
import sys

MARKER = "<!-- options -->"


def on_page_markdown(markdown: str, **_: object) -> str:
    if MARKER not in markdown:
        return markdown
    line = [sys.executable, "-m", "typer", "pmastat.cli.main", "utils", "docs", "--name", "pmastat"]
    reference = subprocess.check_output(line, text=True)
    commands = reference[reference.index("\n## ") :]
    return markdown.replace(MARKER, re.sub(r"^\$ ", "", commands, flags=re.MULTILINE))
