from harness import tiny_study


def test_a_run_ends_with_the_headline_and_leaves_nothing_of_a_removed_experiment(tmp_path):
    study = tiny_study(tmp_path, dimensions=["arousal"])
    experiments, results = study.config["experiments"], tmp_path / "results"
    experiments["dropped"] = experiments["paper"] | {"svm": {"c": 1}}
    study.run("report")
    assert (results / "figures/dropped/pairs.pdf").exists()
    (results / "figures/mine.pdf").write_text("drawn by the user")

    del experiments["dropped"]
    changed, unchanged = study.run("report"), study.run("report")
    made = [file for folder in ("tables", "figures") for file in (results / folder).rglob("*")]
    assert {file.stem for file in made if file.parent.name == "figures"} == {
        "headline",
        "paper",
        "mine",
    }
    for file in [results / "report.html", *(file for file in made if file.is_file())]:
        assert b"dropped" not in file.read_bytes(), file
    assert {file.stem for file in made if file.suffix == ".csv"} == {
        file.stem for file in made if file.suffix == ".tex" and file.parent.name == "tables"
    }

    assert "Nothing to be done" in unchanged
    (ua,) = study.table("experiments")["ua"]
    for printed in (changed, unchanged):
        assert f"paper       arousal    {ua:.1f}" in printed
        assert f"Report: {results / 'report.html'}\n" in printed

    study.run("report", "--report", "archive.html")
    archive = (tmp_path / "archive.html").read_text()
    assert all(name in archive for name in ("report.html", "pairs.csv", "pairs.svg"))
