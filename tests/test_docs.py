"""The examples in the README and the manual run as they are printed."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from matplotlib import pyplot

import pmastat

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
# These never return, or need a cluster; tests of their own start them.
SERVERS = re.compile(r"^pmastat app|--scheduler")


def blocks_of(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def commands_in(code):
    lines = code.replace("\\\n", " ").splitlines()
    return [line for line in lines if line.startswith("pmastat ") and not SERVERS.search(line)]


PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    if any(kind == "python" or commands_in(code) for kind, _, code in blocks_of(page))
]


def run_python(code, namespace, name):
    if ">>>" not in code:
        exec(compile(code, name, "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(code, namespace, name, name, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    assert runner.run(test, clear_globs=False).failed == 0
    namespace.update(test.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_page(page, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("example").exit_code == 0
    namespace, printed = {}, ""
    for kind, title, code in blocks_of(page):
        if kind == "text" and title == "Output":
            shown = [" ".join(line.split()) for line in code.splitlines() if line != "..."]
            assert [line for line in shown if line not in " ".join(printed.split())] == []
        elif title:
            Path(title).write_text(code, encoding="utf-8")
        elif kind == "python":
            run_python(code, namespace, page.name)
        elif kind == "sh":
            for command in commands_in(code):
                result = run(*shlex.split(command, comments=True)[1:])
                assert result.exit_code == 0, f"{command}\n{result.output}"
                printed = result.output
    pyplot.close("all")


def test_the_reference_lists_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"::: pmastat\.(\w+)", page)) == sorted(pmastat.__all__)
