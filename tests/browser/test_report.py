"""The report in Chromium, which must be on PATH. Run with `pytest tests/browser`."""

import shutil

from playwright.sync_api import expect, sync_playwright

from generated_results import Study

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
]
MARKUP = "<img src=x onerror=alert(1)>"
CORPORA = {"a_corpus_with_a_rather_long_name": 6, "two_speakers": 2} | {
    f"c{n}": 6 for n in range(14)
}


def test_the_report_reads_offline_on_a_desk_and_on_a_phone(tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "install Chromium, and put it on PATH"
    experiments = {"paper": {"percents": [50, 100], "dimensions": ["arousal"]}}
    study = Study(tmp_path, CORPORA, experiments, takes=2, prefix=MARKUP).score().draw()
    # Alone in a folder, as when it is sent to someone.
    (tmp_path / "sent").mkdir()
    report = study.report().rename(tmp_path / "sent" / "report.html")

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=OFFLINE).new_page()
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(report.as_uri())
        expect(page.locator("h2").first).to_have_text("Findings")

        page.locator("label", has_text="50").first.click()
        cell = page.locator('td[title^="c0 → c1:"]:visible')
        (row,) = study.rows("pairs", percent="50", train="c0", test="c1")
        assert f"{float(row['ua']):.1f} % ({float(row['ua_low']):.1f} to" in cell.get_attribute(
            "title"
        )
        expect(cell.locator("small")).to_be_hidden()
        page.locator("label:visible", has_text="Show the intervals").click()
        expect(cell.locator("small")).to_be_visible()

        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        expect(page.get_by_role("cell", name=f"{MARKUP}000", exact=True).first).to_be_visible()
        assert (
            page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
        )
        broken = "[...document.links].filter(a => !document.getElementById(a.hash.slice(1))).length"
        assert page.evaluate(broken) == 0
        for width in (1400, 768, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width

    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    assert complaints == []
