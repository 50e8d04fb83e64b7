#!/usr/bin/python3
"""Uses the HTML report in headless Chromium: browser.py CHRONOCL. SCREENSHOTS names a folder for pictures."""
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

HERE = Path(__file__).parent
CHRONOCL = sys.argv.pop(1)
HOSTILE = "</script><img src=x onerror=\"document.title='run'\">"


def start_browser(scripts: bool) -> Any:
    options = webdriver.ChromeOptions()
    for argument in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1240,1100",
                     "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(argument)
    if not scripts:
        options.add_argument("--blink-settings=scriptEnabled=false")
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def write_trace(path: Path, kernels: list[tuple[str, float, float]]) -> None:
    """Each kernel is a name, a start and a length, in microseconds."""
    with path.open("w") as out:
        out.write('[{"cat":"process","pid":1,"args":{"chronocl_trace_version":1,"name":"made"}},\n')
        for name, start, length in kernels:
            event = {"cat": "kernel", "name": name, "tid": 8388609, "ts": start, "dur": length}
            out.write(json.dumps(event) + ",\n")
        out.write('{"cat":"exit"}]\n')


class Report(unittest.TestCase):
    browser: Any
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.browser = start_browser(scripts=True)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        if folder := os.environ.get("SCREENSHOTS"):
            self.browser.save_screenshot(f"{folder}/{self._testMethodName}.png")
        errors = [entry for entry in self.browser.get_log("browser") if entry["level"] == "SEVERE"]
        self.assertEqual(errors, [])

    def show(self, command: str, *arguments: str) -> str:
        page = self.folder / f"{self._testMethodName}.html"
        subprocess.run([CHRONOCL, command, "--html", page, *arguments], check=True, capture_output=True)
        self.browser.get(page.as_uri())
        return page.as_uri()

    def show_kernels(self, kernels: list[tuple[str, float, float]]) -> str:
        write_trace(self.folder / "t.json", kernels)
        return self.show("report", str(self.folder / "t.json"))

    def show_three(self) -> str:
        return self.show_kernels([("beta", 0, 2000), ("alpha", 2000, 900), (HOSTILE, 3000, 1000)])

    def element(self, selector: str) -> Any:
        return self.browser.find_element("css selector", selector)

    def names(self, browser: Any = None) -> list[str]:
        cells = (browser or self.browser).find_elements("css selector", "#commands td:first-child")
        return [cell.text for cell in cells if cell.is_displayed()]

    def pointer_at(self, fraction: float) -> Any:
        canvas = self.element("canvas")
        return webdriver.ActionChains(self.browser).move_to_element_with_offset(
            canvas, int((fraction - 0.5) * canvas.size["width"]), 10)

    def tip_at(self, fraction: float) -> str:
        self.pointer_at(fraction).perform()
        return str(self.element("#tip").text)

    def colour_at(self, fraction: float) -> Any:
        return self.browser.execute_script(
            "return [...canvas.getContext('2d').getImageData(arguments[0] * canvas.width, 27, 1, 1).data]",
            fraction)

    def test_tables_sort_by_value_and_are_searched(self) -> None:
        self.show_three()
        total = self.element("#commands th:nth-child(3)")
        total.click()
        self.assertEqual(self.names(), ["beta", HOSTILE, "alpha"])
        total.click()
        self.assertEqual(self.names(), ["alpha", HOSTILE, "beta"])
        self.element("#search").send_keys("ALP")
        self.assertEqual(self.names(), ["alpha"])
        self.assertEqual(self.browser.title, "made - ChronoCL profile")

    def test_the_timeline_zooms_and_pans(self) -> None:
        self.show_three()
        self.assertEqual([self.tip_at(x) for x in (0.25, 0.6, 0.9)],
                         ["beta: 2.00 ms", "alpha: 900 us", f"{HOSTILE}: 1.00 ms"])
        self.assertEqual(len({tuple(self.colour_at(x)) for x in (0.25, 0.6, 0.9)}), 3)
        self.element("#zoom-in").click()
        self.assertEqual(self.element("#range").text, "2.00 ms from 1.00 ms")
        self.pointer_at(0.9).click_and_hold().move_by_offset(-700, 0).release().perform()
        self.assertEqual(self.element("#range").text, "2.00 ms from 2.00 ms")
        self.assertEqual(self.tip_at(0.25), "alpha: 900 us")
        self.element("#zoom-all").click()
        self.pointer_at(0.6).click().perform()
        self.assertEqual(self.element("#range").text, "2.70 ms from 1.10 ms")

    def test_one_command_among_many_can_be_found(self) -> None:
        count = int(os.environ.get("COMMANDS", 100000))
        self.show_kernels([("rare" if i == count // 2 else "usual", 2 * i, 1) for i in range(count + 1)])
        for _ in range(count.bit_length() - 2):
            self.element("#zoom-in").click()
        self.assertEqual(self.tip_at(0.5), "rare: 1.00 us")

    def test_tables_read_without_script(self) -> None:
        page = self.show_three()
        browser = start_browser(scripts=False)
        self.addCleanup(browser.quit)
        browser.get(page)
        self.assertEqual(self.names(browser), ["beta", HOSTILE, "alpha"])
        self.assertFalse(browser.find_element("id", "search").is_displayed())

    def test_the_costly_line_is_shaded_most(self) -> None:
        self.show("profile", "--lines", "--counters", "exact", CHRONOCL, "run", str(HERE / "planted.cl"),
                  "-b", f"-I {HERE}", "-k", "costly", "in=random:4000000", "--repeat", "4")
        rows = self.browser.find_elements("css selector", ".source tr[style]")
        hottest = max(rows, key=lambda row: float(row.get_attribute("style").split()[1].rstrip(";")))
        self.assertIn("slow: costly", hottest.text)
        self.element("summary").click()
        self.assertFalse(self.browser.execute_script("return arguments[0].checkVisibility()", hottest))
        self.element("summary").click()


if __name__ == "__main__":
    unittest.main()
