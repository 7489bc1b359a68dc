"""The report in Chromium, which must be on PATH. Run with `make test-browser`."""

import io
import shutil

import numpy as np
import pytest
import soundfile
from matplotlib.image import imread
from playwright.sync_api import expect, sync_playwright

from generated_results import Study, write_without_figures
from harness import tiny_study

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
]
MARKUP = "<img src=x onerror=alert(1)>"
LONG = "a_corpus_with_a_rather_long_name_"
CORPORA = {f"{LONG}1": 6, f"{LONG}2": 6, "two_speakers": 2} | {f"c{n}": 6 for n in range(13)}
UNFOLD = "document.querySelectorAll('details').forEach(one => one.open = true)"
# A4 without its margins.
PAPER_PIXELS = 680


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "install Chromium, and put it on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    experiments = {"paper": {"percents": [50, 100], "dimensions": ["arousal"]}}
    study = Study(tmp_path_factory.mktemp("study"), CORPORA, experiments, takes=2, prefix=MARKUP)
    # Alone in a folder, as when it is sent to someone.
    study.sent = study.report(figures=True).rename(tmp_path_factory.mktemp("sent") / "report.html")
    return study


@pytest.fixture
def page(browser, study):
    with browser.new_page() as page:
        page.requested, complaints = [], []
        page.on("request", lambda request: page.requested.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(study.sent.as_uri())
        yield page
    assert complaints == []


def every(page, selector, function):
    return page.locator(selector).evaluate_all(f"all => all.map({function})")


def test_it_reads_offline_and_its_tabs_work_without_a_script(page, study):
    expect(page.locator("h2").first).to_have_text("Findings")
    page.locator("label", has_text="50").first.click()
    cell = page.locator('td[title^="c0 → c1:"]:visible')
    (row,) = study.rows("pairs", percent="50", train="c0", test="c1")
    assert f"{float(row['ua']):.1f} % ({float(row['ua_low']):.1f} to" in cell.get_attribute("title")
    expect(cell.locator("small")).to_be_hidden()
    page.locator("label:visible", has_text="Show the intervals").click()
    expect(cell.locator("small")).to_be_visible()

    page.evaluate(UNFOLD)
    expect(page.get_by_role("cell", name=f"{MARKUP}000", exact=True).first).to_be_visible()
    assert every(page, "img", "image => image.naturalWidth > 0") == [True] * 3
    assert all(every(page, "a", "a => !!document.getElementById(a.hash.slice(1))"))
    assert [url for url in page.requested if not url.startswith("data:")] == [study.sent.as_uri()]


@pytest.mark.parametrize("width", [768, 380, 320])
def test_on_a_phone_no_name_is_cut_and_no_text_is_tiny(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    names = every(
        page, f'tbody th:visible:has-text("{LONG}")', "th => [th.scrollWidth, th.clientWidth]"
    )
    assert names and all(needed <= given for needed, given in names)
    # Names stay in view while a matrix scrolls, so they must leave it room.
    assert (
        width > 380
        or max(every(page, ".heat tbody th:visible", "th => th.clientWidth")) < width / 2
    )
    # The smallest text of a figure has 8 points.
    assert min(every(page, "img", "image => 8 * 96 / 72 * image.width / image.naturalWidth")) > 9
    sizes = every(
        page, "td:visible, small:visible", "one => parseFloat(getComputedStyle(one).fontSize)"
    )
    assert min(sizes) > 9
    assert width < 380 or page.locator("img").first.bounding_box()["width"] <= width - 24


def test_print_has_every_folded_table_and_every_column(page):
    tables = page.locator("table").count()
    assert page.locator("table:visible").count() < tables / 2
    page.set_viewport_size({"width": PAPER_PIXELS, "height": 1000})
    page.emulate_media(media="print")
    assert all(every(page, "table", "table => table.checkVisibility()"))
    assert (
        max(every(page, "table, img", "one => one.getBoundingClientRect().right"))
        <= PAPER_PIXELS + 1
    )
    expect(page.locator('td[title^="c0 → c1:"] small').first).to_be_visible()


@pytest.mark.parametrize(
    ("media", "scheme", "dark"),
    [("screen", "dark", True), ("screen", "light", False), ("print", "dark", False)],
)
def test_the_page_and_its_figures_follow_the_readers_dark_mode(page, media, scheme, dark):
    page.emulate_media(media=media, color_scheme=scheme)
    for part in ("header", "img", ".data"):
        lightness = imread(io.BytesIO(page.locator(part).first.screenshot()))[..., :3].mean(axis=2)
        assert (np.median(lightness) < 0.2) == dark and np.ptp(lightness) > 0.7, part


@pytest.mark.parametrize("relative", [True, False])
def test_a_player_plays_its_own_span_of_a_linked_file(browser, tmp_path, relative):
    study = tiny_study(tmp_path / "study", dimensions="arousal")
    folder, rows, sounds = study.folder / "a", ["file,start,end,speaker,emotion"], []
    for file in sorted(folder.glob("*.wav")):
        sound, rate = soundfile.read(file)
        start = sum(map(len, sounds)) / rate
        sounds.append(sound)
        rows.append(f"é #1?%.wav,{start},{start + len(sound) / rate},{file.stem.replace('_', ',')}")
    soundfile.write(folder / "é #1?%.wav", np.concatenate(sounds), rate)
    (folder / "labels.csv").write_text("\n".join(rows), encoding="utf-8")
    study.config["corpora"]["a"]["sheet"] = (
        "a/labels.csv" if relative else str(folder / "labels.csv")
    )
    report = write_without_figures(study)
    assert "audio/" not in report.read_text() and str(tmp_path) not in str(study.table_bytes())
    if relative:
        report = study.folder.rename(tmp_path / "moved") / "results/report.html"

    with browser.new_page() as page:
        page.goto(report.as_uri())
        page.evaluate(UNFOLD)
        assert set(every(page, "audio", "audio => audio.readyState")) == {0}
        clip = page.locator(".clip", has_text="@").filter(has_not_text="@0.0-").first
        start, end = map(float, clip.inner_text().partition("@")[2].split("-"))
        page.mouse.click(0, 0)
        played = clip.locator("audio").evaluate(
            """async audio => {
                audio.muted = true;
                await audio.play();
                await new Promise(ended => audio.onpause = ended);
                return [audio.played.start(0), audio.currentTime];
            }"""
        )
    assert played == [pytest.approx(start, abs=0.05), pytest.approx(end, abs=0.5)]
