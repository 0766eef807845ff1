import io
import os
import re
import shlex
import shutil
import subprocess

import pytest
import torch
from hypothesis import settings
from playwright.sync_api import sync_playwright

from benchmarks.datasets.registry import SOURCES
from benchmarks.harness.fetching import fetch
from pc_engine.command.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(autouse=True, scope="module")
def single_precision():
    torch.set_default_dtype(torch.float32)  # Importing gCastle changes it.
    torch.set_flush_denormal(False)  # A trial that ran in this process changes it.


@pytest.fixture(autouse=True)
def seeded_torch():
    torch.manual_seed(0)  # Otherwise a test's draws depend on which tests ran before it.


@pytest.fixture(scope="session")
def real_data(tmp_path_factory):
    """`real_data("sachs", ...)` returns a folder that has a checked copy of each of these sets.

    They come from `PC_ENGINE_DATA`, or from what the pipeline has downloaded. Without one the test
    is skipped, but in CI it fails.
    """
    folder = tmp_path_factory.mktemp("real_data")

    def real_data(*names):
        __tracebackhide__ = True  # So that the skip is listed under the test's own line.
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PC_ENGINE_OFFLINE", "1")
            absent = [name for name in names if fetch(SOURCES[name], folder / name)]
        if absent:
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop(f"It needs real data that are missing: {', '.join(absent)}.")
        return folder

    return real_data


@pytest.fixture
def run_commands(monkeypatch):
    """Run a page's shell blocks in a folder. Each question that `ask` puts is answered with no."""

    def run(page, folder):
        monkeypatch.chdir(folder)
        monkeypatch.setattr("sys.stdin", io.StringIO("n\n" * 10))
        script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
        for line in script.replace("\\\n", "").splitlines():
            match shlex.split(line):
                case ["cd", path]:
                    monkeypatch.chdir(path)
                case ["pc-engine", *words]:  # In this process, which has loaded the library.
                    assert main(words) == 0, line
                case _:
                    subprocess.run(line, shell=True, check=True)

    return run


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    if not (path := next(found, None)):
        pytest.skip("It needs Chromium or Chrome on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
