from matplotlib.text import Text

from crossemo.report.drawing import canvas
from generated_results import Study

LONG = "a_corpus_with_a_very_long_name_that_ends_in_"


def test_long_names_stay_whole_and_within_every_figure(tmp_path, monkeypatch):
    drawn, save = {}, canvas.save_figure

    def keeping(figure, *paths):
        drawn[paths[0].stem] = figure
        save(figure, *paths)

    monkeypatch.setattr(canvas, "save_figure", keeping)
    experiments = {
        "an_experiment_whose_name_goes_on_and_on": {"percents": [50, 100], "dimensions": "arousal"},
        "four": {"percents": [100], "dimensions": "emotion", "training": "pooled"},
    }
    Study(tmp_path, {f"{LONG}{n}": 5 for n in range(4)}, experiments, takes=2).draw()
    assert drawn.keys() >= {"headline", "experiments", "pairs", "shares", "prototypicality"}
    for name, figure in drawn.items():
        figure.draw_without_rendering()
        ticks = [t for axes in figure.axes for t in axes.get_yticklabels() if "_" in t.get_text()]
        names = [text for axes in figure.axes for text in axes.texts]
        for part in [*figure.legends, *figure.texts, *ticks, *names]:
            box = part.get_window_extent()
            assert all(figure.bbox.padded(1).contains(*corner) for corner in box.corners()), (
                name,
                part,
            )
        assert min(text.get_size() for text in figure.findobj(Text)) >= canvas.SMALL_POINTS
        assert all(axes.bbox.width > 1.2 * figure.dpi for axes in figure.axes[:1]), name
    shown = {text.get_text().replace("\n", "") for text in drawn["shares"].legends[0].texts}
    assert {f"{LONG}{n}" for n in range(4)} <= shown
