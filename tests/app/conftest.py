import re
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def address():
    """The address of a running `pmastat app`."""
    command = [sys.executable, "-m", "pmastat", "app", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            assert "is running at" in line, line + process.stderr.read()
            yield re.search(r"http\S+", line)[0]
        finally:
            process.terminate()
