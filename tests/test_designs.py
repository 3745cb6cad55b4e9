"""Groups, factors and covariates, and the nuisances that could fake their effects."""

import html
import re

import mne
import numpy as np
import pandas as pd
import pytest
from made_up import cloud, microvolts, write_edf
from scipy import stats
from statsmodels.stats.anova import AnovaRM

from dimflow.stats.model import Model


def fit(rows, factors, covariates=()):
    model = Model(rows[[*factors, *covariates]], rows["subject"], factors, covariates)
    return pd.DataFrame(model.tests(rows["y"].to_numpy())).set_index("term")


def crossed(subjects, **levels):
    return pd.MultiIndex.from_product(
        [range(subjects), *levels.values()], names=["subject", *levels]
    ).to_frame(index=False)


def test_the_model_equals_the_classical_tests(rng):
    rows = crossed(12, a=["x", "y"], b=["u", "v"])
    rows["y"] = rng.normal(size=48) + rng.normal(size=12)[rows["subject"]]
    anova = AnovaRM(rows, "y", "subject", ["a", "b"]).fit().anova_table
    np.testing.assert_allclose(fit(rows, ["a", "b"])["p"], anova["Pr > F"], rtol=1e-6)
    groups = pd.DataFrame({"subject": range(25), "group": ["p"] * 7 + ["c"] * 18, "y": rng.normal(size=25)})
    welch, found = (
        stats.ttest_ind(groups["y"][:7], groups["y"][7:], equal_var=False),
        fit(groups, ["group"]).iloc[0],
    )
    assert (found["contrast"], found["p"]) == ("p - c", pytest.approx(welch.pvalue))
    assert (
        fit(groups.assign(site=groups["group"] + "1"), ["group"], ["site"])["verdict"]["group"]
        == "not estimable"
    )
    assert fit(groups[6:], ["group"])["verdict"]["group"] == "too few subjects"


@pytest.mark.parametrize(("spread", "conditions"), [(1, 2), (2, 3)])
def test_false_positives_with_unequal_groups_and_missing_cells(spread, conditions, rng):
    ps = []
    for _ in range(1500):
        rows = crossed(30, condition=list("abc"[:conditions]))
        patient = (rows["subject"] < 9).to_numpy()
        rows = rows.assign(group=np.where(patient, "p", "c"), age=rng.normal(50, 10, 30)[rows["subject"]])
        rows["y"] = (rng.normal(size=30)[rows["subject"]] + 0.6 * rng.normal(size=len(rows))) * np.where(
            patient, spread, 1
        )
        ps.append(fit(rows[rng.random(len(rows)) > 0.15], ["group", "condition"], ["age"])["p"])
    assert (pd.DataFrame(ps) < 0.05).mean().between(0.03, 0.07).all()


def page_of(study):
    return html.unescape((study.results / "report.html").read_text())


def test_a_mixed_design_over_matrices_from_a_messy_table(study, rng):
    lines = ["Invented groups", "", "Path;Subject;Condition;Site"]
    people = ["participant_id\tGroup\tage\thand"]
    for subject in range(14):
        patient = subject < 6
        age = "n/a" if subject == 13 else f"{rng.uniform(20, 70):.1f}".replace(".", ",")
        group = "Patient" if subject == 0 else "patient" if patient else "control"
        people.append(f"sub-{subject:02}\t{group}\t{age}\t{'LR'[subject % 2]}")
        for condition in ["rest", "task"][: 1 + (subject != 2)]:
            np.save(
                study.folder / f"{subject}{condition}.npy",
                cloud([subject, len(lines)], 300, 3 + 2 * patient, 20),
            )
            lines.append(f"{subject}{condition}.npy;{subject:02};{condition};north")
    (study.folder / "fmri.csv").write_text("\n".join(lines))
    (study.folder / "participants.tsv").write_text("\n".join(people))
    design = {"between": "Group", "within": ["condition"], "covariates": ["age"]}
    study.config["datasets"]["fmri"] = {
        "kind": "matrix",
        "path": "fmri.csv",
        "design": design,
        "analyses": {"nulls": {"draws": 3}},
    }
    study.config["figures"] = {
        "labels": {"rest": "At rest"},
        "order": ["task", "control"],
        "colors": {"control": "teal"},
    }
    study.run()
    effects = study.table("stats/effects").set_index("term")
    assert effects["verdict"].to_dict() == dict.fromkeys(
        ["age", "condition", "group:condition"], "inconclusive"
    ) | {"group": "different"}
    assert effects.loc["group", ["contrast", "subjects"]].tolist() == ["Patient - control", 13]
    assert 1 < effects.loc["group", "ci_low"] < effects.loc["group", "estimate"] < 2
    split = study.table("stats/explained").set_index("term").loc["group"]
    assert split["spectrum"] == pytest.approx(split["difference"], abs=0.2)
    assert study.table("figures/conditions_fmri")["condition"].unique().tolist() == ["task", "At rest"]
    for said in (
        "Effect of group: +1.",
        "'age' is missing for subject 13",
        "Inconclusive: the effects of age, condition and group:condition",
        "for Patient - control, the covariance explains +1.",
        "subjects differ in hand, which no statistic uses",
    ):
        assert said in page_of(study)

    for wrong, message in (
        ({"between": ["condition"]}, "varies within subject 00"),
        (
            {"covariates": ["aeg"]},
            "Did you mean 'age'",
        ),
    ):
        study.config["datasets"]["fmri"]["design"] = wrong
        study.run("--dry-run", fails=True)
        assert message in study.output


def test_bids_groups_and_sessions_are_contrasts_by_default_on_the_same_channels(study):
    root = study.folder / "bids"
    for subject in range(8):
        for session in "on", "off":
            signals = microvolts([subject, len(session)], dimension=2 + (session == "on"))
            signals[:2] *= subject > 3
            write_edf(
                root / f"sub-{subject}/ses-{session}/eeg/sub-{subject}_ses-{session}_task-rest_eeg.edf",
                signals,
            )
    groups = "".join(f"sub-{subject}\t{'pd' if subject < 4 else 'hc'}\n" for subject in range(8))
    (root / "participants.tsv").write_text("participant_id\tgroup\n" + groups)
    study.config["datasets"]["eeg"] = {"kind": "recordings", "path": "bids"}
    study.run("--", "results/s/stats/effects.tsv")
    assert set(study.table()["ambient_dim"]) == {6}
    verdicts = study.table("stats/effects").set_index("term")["verdict"]
    assert verdicts.to_dict() == {
        "group": "inconclusive",
        "session": "different",
        "group:session": "inconclusive",
    }
    assert not (study.results / "stats/reliability.tsv").exists()


def test_real_eeg_nuisances_are_named_and_their_lines_even_them_out(study, shared, rng):
    def ica(data):
        # As ICA does: an oblique projection that takes out strong signals, and all that they explain.
        weights = np.linalg.eigh(covariance := np.cov(data))[1][:, -4:]
        return data - covariance @ weights @ np.linalg.solve(
            weights.T @ covariance @ weights, weights.T @ data
        )

    changes = {
        "noise floor": lambda data: data + 8e-6 * rng.normal(size=data.shape),
        "mains": (
            lambda data: (
                data
                + 5e-5
                * rng.uniform(0.5, 1.5, (len(data), 1))
                * np.sin(2 * np.pi * 50 / 160 * np.arange(data.shape[1]))
            )
        ),
        "numerical rank": ica,
    }
    study.config["k_max"] = 10
    for name, change in changes.items():
        lines, key = ["path,subject,condition"], name.replace(" ", "_")
        for file in sorted(shared.glob("data/eegmmidb/*/*R01.edf"))[:7]:
            raw = (
                mne.io.read_raw(file, verbose="error")
                .crop(0, 20)
                .pick(range(0, 64, 2))
                .load_data(verbose="error")
            )
            for condition, own in (
                ("altered", raw.copy().apply_function(change, channel_wise=False)),
                (
                    "plain",
                    raw,
                ),
            ):
                own.save(study.folder / f"{file.stem}{key}{condition}_raw.fif", verbose="error")
                lines.append(f"{file.stem}{key}{condition}_raw.fif,{file.stem},{condition}")
        (study.folder / f"{key}.csv").write_text("\n".join(lines))
        study.config["datasets"][key] = {
            "kind": "recordings",
            "path": f"{key}.csv",
            "screen": False,
            "stride": 3,
        }
    study.run("--", "results/s/stats/wilcoxon.tsv")
    before = study.table("stats/wilcoxon").set_index("dataset")
    for name, (key, row) in zip(changes, before.iterrows(), strict=True):
        assert row["verdict"] == "confounded"
        setting, value = re.search(rf"The {name} differs.*?`(\w+): (\S+)`", row["note"]).groups()
        study.config["datasets"][key][setting] = value if value == "common" else float(value)
    study.run("--", "results/s/stats/wilcoxon.tsv")
    after = study.table("stats/wilcoxon").set_index("dataset")
    assert (after["difference"].abs() < before["difference"].abs() / 3).all()
    assert not after["verdict"].isin(["different", "confounded"]).any()


def test_a_lower_firing_rate_is_a_confound_until_it_is_matched(study, rng):
    lines = ["path\tsubject\tcondition"]
    for animal in range(7):
        rates = 6 * np.exp(0.5 * cloud(animal, 1200, 2, 20 + animal))
        for condition, own in ("awake", rates[:600]), ("sedated", rates[600:] / 3):
            np.save(study.folder / f"{animal}{condition}.npy", rng.poisson(own))
            lines.append(f"{animal}{condition}.npy\t{animal}\t{condition}")
    (study.folder / "mice.tsv").write_text("\n".join(lines))
    study.config["datasets"]["mice"] = {"kind": "population", "path": "mice.tsv", "temporal": "none"}
    study.run("--", "results/s/stats/wilcoxon.tsv")
    [row] = study.table("stats/wilcoxon").itertuples()
    assert row.verdict == "confounded"
    study.config["datasets"]["mice"]["match_rate"] = float(re.search(r"match_rate: ([\d.]+)", row.note)[1])
    study.run("--", "results/s/stats/wilcoxon.tsv")
    assert study.table("stats/wilcoxon")["verdict"][0] in ("inconclusive", "equivalent")
    assert set(study.table()["ambient_dim"]) == {20}
