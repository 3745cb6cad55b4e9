import re
import subprocess

import pytest
from made_up import write_cohort

from dimflow.study.config import refuse_misread_keys
from dimflow.study.jobs import Study
from dimflow.study.resources import Demands

SPHERE = {"kind": "synthetic", "source": "sphere", "dimension": 3}
DIGITS = {"kind": "images", "source": "sklearn_digits"}


def jobs(dataset=SPHERE, **config):
    return Study({"study": "s", "datasets": {"mine": dataset}} | config)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"k_value": [10]}, "unknown key 'k_value'. Did you mean 'k_values'?"),
        ({"k_values": [10, 200]}, "k = 200 is above k_max = 100. Raise k_max"),
        ({"k_values": ["ten"]}, "k_values: input should be a valid integer"),
        ({"estimators": ["tel"]}, "estimators: unknown estimator 'tel'. Did you mean 'tle'?"),
        ({"study": "../up"}, "study: '../up' cannot name a folder"),
        ({"datasets": {"a b; rm": SPHERE}}, "cannot name a folder"),
        ({"dataset": SPHERE | {"sample": 5}}, "datasets.mine: unknown key 'sample'. Did you mean 'samples'?"),
        ({"dataset": SPHERE | {"samples": 50}}, "datasets.mine: 50 samples are too few for k = 100"),
        ({"dataset": {"kind": "image"}}, "datasets.mine: unknown kind 'image'. Did you mean 'images'?"),
        ({"dataset": {"kind": "images", "source": "minst"}}, "Did you mean 'mnist'?"),
        ({"dataset": {"kind": "matrix", "path": "no.npy"}}, "datasets.mine: no.npy is missing"),
        (
            {"dataset": DIGITS | {"models": ["clip"]}},
            "datasets.mine: unknown model 'clip'. Define it under 'models'",
        ),
        ({"dataset": DIGITS | {"key": "X"}}, "'key' does not apply"),
        ({"dataset": DIGITS | {"exclude": "a.png"}}, "'exclude' does not apply"),
        ({"dataset": DIGITS | {"model_input": "raw"}}, "'model_input' does not apply"),
        ({"dataset": SPHERE | {"queries": 9}, "estimators": ["lpca"]}, "'queries' does not apply to lpca"),
        ({"dataset": {"kind": "recordings", "source": "eegmmidb", "header": 2}}, "'header' does not apply"),
        ({"dataset": DIGITS | {"models": "m"}, "models": {"m": {"source": "./nowhere"}}}, "models.m:"),
        ({"dataset": {"kind": "recordings", "source": "ds004551", "subjects": [24]}}, "put 24 in quotes"),
        (
            {"dataset": {"kind": "recordings", "source": "ds004148", "tasks": ["eyes_open"]}},
            "Did you mean 'eyesopen'?",
        ),
        (
            {"dataset": {"kind": "recordings", "source": "eegmmidb", "resample": 100}},
            "needs 'resample' above 160",
        ),
    ],
)
def test_one_message_names_the_place_the_cause_and_the_remedy(changes, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        jobs(**changes)


def test_letter_case_and_single_values():
    config = jobs(
        {"kind": "Synthetic", "source": "Sphere", "dimension": 3}, estimators="MLE", k_values=20
    ).config
    assert (config.estimators, config.k_values, config.datasets["mine"].source) == (["mle"], [20], "sphere")


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\t", ";"),
        lambda text: text.replace("\t", ", "),
        lambda text: "Resting study, spring\n\n" + text.replace("\n", "\n\t\t\n"),
        lambda text: text.replace("path\tsubject\tcondition", "Path \tSUBJECT\t Condition").replace(
            "001\tlow", "001\tLow"
        ),
        lambda text: "\n".join(
            ",".join(f'"{cell}"' for cell in line.split("\t")[::-1]) for line in text.splitlines()
        ),
    ],
)
def test_a_table_as_people_save_it(tmp_path, resave):
    dataset = {"kind": "recordings", "path": write_cohort(tmp_path, 2)}
    clean = jobs(dataset).views["mine"].items
    assert [item.subject for item in clean.values()] == ["000", "000", "001", "001"]
    table = tmp_path / "cohort.tsv"
    table.write_bytes(resave(table.read_text()).encode())
    assert jobs(dataset).views["mine"].items == clean


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("s0_low.edf\t5\tlow", "on lines 2 and 4"),
        ("new.edf\t\tlow", "line 4, has no subject"),
        ("no.edf\t5\tlow", "no.edf is missing"),
    ],
)
def test_a_faulty_table(tmp_path, line, message):
    path = write_cohort(tmp_path, 1)
    with (tmp_path / "cohort.tsv").open("a") as table:
        table.write(line)
    with pytest.raises(ValueError, match=message):
        jobs({"kind": "recordings", "path": path})


def test_a_repeated_key_is_refused_by_line(study):
    command = study.command("--dry-run")
    entry = "  a: {kind: synthetic, source: cube, dimension: %d}\n"
    (study.folder / "study.yaml").write_text("study: s\ndatasets:\n" + entry % 2 + entry % 3)
    done = subprocess.run(command, cwd=study.folder, capture_output=True, text=True)
    assert done.returncode == 1
    assert "study.yaml has 'a' on lines 3 and 4" in done.stderr


def test_a_name_that_yaml_would_change_is_refused(tmp_path):
    (path := tmp_path / "a.yaml").write_text("datasets:\n  2024: {}\n  1.1: {}\n  1.10: {}\n")
    with pytest.raises(ValueError, match="line 4: YAML reads the name 1.10 as 1.1"):
        refuse_misread_keys(path)


def test_auto_asks_for_a_gpu_only_where_there_is_a_partition_for_it():
    def asks(**config):
        return Demands(jobs(**config), "").on_gpu("embed", {})

    assert (asks(), asks(cluster={"gpu_partition": "gpu"}), asks(device="cuda")) == (False, True, True)
