import peritus
from peritus.analyses.report import run as report
from peritus.cli.main import run
from tests.refusals import refused


def test_the_demo_writes_simulated_studies_that_need_no_options(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(report, "PARTS", {"measures": report.PARTS["measures"]})
    monkeypatch.chdir(tmp_path)
    assert run(["demo"]) == 0
    printed = capsys.readouterr().out
    for kind, measure, expert_sign in (("comparison", "auc", 1), ("estimation", "absolute_error", -1)):
        study = peritus.load(f"peritus-demo/{kind}.csv")
        assert (study.kind, study.reading.simulated) == (kind, True)
        contrast = peritus.measures(study).tables["contrasts"].filter(measure=measure).row(0, named=True)
        assert min(expert_sign * contrast["lower"], expert_sign * contrast["upper"]) > 0
        assert "are simulated" in (tmp_path / f"peritus-demo/{kind}.html").read_text(encoding="utf-8")
        assert f"{kind}.html" in printed
    peritus.demo()
    with (tmp_path / "peritus-demo/comparison.csv").open("a") as trials:
        trials.write("a row of my own")
    with refused(r"comparison\.csv may have been changed"):
        peritus.demo()


def test_the_demo_does_not_replace_real_trials(tmp_path):
    (tmp_path / "estimation.csv").write_text("examiner,item,truth,response\n")
    with refused("no record of writing"):
        peritus.demo(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["estimation.csv"]
