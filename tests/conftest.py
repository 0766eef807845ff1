import io
import re
import shlex
import shutil
import subprocess

import pytest
import torch
from hypothesis import settings
from playwright.sync_api import sync_playwright

from pc_engine.command.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(autouse=True, scope="module")
def single_precision():
    torch.set_default_dtype(torch.float32)  # Importing gCastle changes it.
    torch.set_flush_denormal(False)  # A trial that ran in this process changes it.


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
