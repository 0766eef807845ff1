"""Draw docs/report.png, the top of the example's report. It needs the `dev` extra and Chromium."""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo
from playwright.sync_api import sync_playwright

from pc_engine.command.main import main

HERE = Path(__file__).resolve().parent
ARGUMENTS = ["report", str(HERE / "trial.csv"), "--knowledge", str(HERE / "knowledge.yaml")]
ARGUMENTS += ["--treatment", "dose", "--outcome", "recovery", "--control", "0", "--treated", "2"]
WIDTH, MARGIN = 900, 6

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        main([*ARGUMENTS, "--out", str(report := Path(folder, "report.html"))])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 1200}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        last = page.locator("#effect .chart").bounding_box()
        top = {"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"] + MARGIN}
        picture = Image.open(io.BytesIO(page.screenshot(clip=top))).convert("RGB")
        # A test compares this with what the report says now.
        (notes := PngInfo()).add_text("Headline", page.inner_text("h1"))
    small = picture.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(HERE.parent / "docs" / "report.png", pnginfo=notes, optimize=True)
