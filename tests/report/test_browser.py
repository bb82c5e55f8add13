import json
import os
import re
import subprocess

import pytest

from report.pages import Page
from support import needs

CHROMIUM = (
    "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
    "--disable-background-networking --disable-component-update --window-size=1200,900 --dump-dom"
)
# Uses the page as a reader would, and leaves what it saw in the title.
PROBE = """<script>onload = () => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const table = all(".table").find((box) => box.textContent.includes("What happened"));
  const header = all("th", table).find((cell) => cell.textContent.startsWith("Age"));
  header.click();
  const ages = all("tbody tr", table).map((row) => +row.cells[header.cellIndex].textContent);
  for (const search of all("input", table)) {
    search.value = "MOUSE000";
    search.dispatchEvent(new Event("input"));
  }
  document.title = JSON.stringify({
    ages,
    found: all("tbody tr:not([hidden])", table).length,
    drawn: all("img").map((image) => image.naturalWidth > 100),
    saved: all("a[download]").map((link) => link.href.startsWith("data:")),
    overflow: document.documentElement.scrollWidth > innerWidth,
    height: document.documentElement.scrollHeight,
    requests: performance.getEntriesByType("resource").length,
  });
}</script>"""


@needs("chromium")
@pytest.mark.parametrize(("cohort", "samples", "found"), [("small", 13, 13), ("large", 1200, 9)])
def test_the_page_works_in_a_browser(epiclock, request, tmp_path, cohort, samples, found):
    folder = request.getfixturevalue(cohort)
    page = Page(epiclock, folder, "--samples", folder / "samplesheet.csv")
    probed = tmp_path / "probed.html"
    probed.write_text(page.source.replace("</body>", PROBE + "</body>"), encoding="utf-8")
    command = [*CHROMIUM.split(), f"--user-data-dir={tmp_path / 'profile'}", probed.as_uri()]
    command += ["--no-sandbox"] * (os.geteuid() == 0)
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout
    seen = json.loads(re.search("<title>(.*)</title>", dom)[1])
    assert len(seen["ages"]) == samples
    assert seen["ages"] == sorted(seen["ages"])
    assert seen["found"] == found
    assert set(seen["drawn"]) == set(seen["saved"]) == {True}
    assert (seen["overflow"], seen["requests"]) == (False, 0)
    assert seen["height"] < 7000
    if cohort == "large":
        assert "1 sample flagged End bias (1)" in page.text
        assert set(page.table("Founder shares")["Failed to lift"]) == {"1.2%"}
