import shutil

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from tagimp.experiments.outcome import Example, Outcome, Picture
from tagimp.experiments.reporting.page import render_report

TAG = "<b>x</b>"


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_a_browser_shows_the_report_and_users_text_stays_text(tmp_path):
    Image.new("RGB", (60, 40), "red").save(tmp_path / "a.png")
    example = Example(f"{TAG} 1.00", TAG, TAG, [Picture(TAG, TAG, [[TAG, 0, 0, 0.5, 0.5]])])
    outcomes = [
        Outcome("t2i", system, {"ndcg@50": top}, {"ndcg": [0.5, top]}, [example], [TAG])
        for system, top in ((TAG, 0.7), ("pcti", 0.8))
    ]
    report = tmp_path / "report.html"
    report.write_text(
        render_report(TAG, outcomes, {TAG: str(tmp_path / "a.png")}), encoding="utf-8"
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        assert page.locator("b").count() == 0
        assert page.locator("td").first.inner_text() == TAG
        assert page.locator(".box").first.inner_text() == TAG
        assert page.locator("polyline").count() == page.locator(".bars rect").count() == 2
        assert page.locator(".query").count() == 1
        assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [60] * 3
        assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
