import h5py
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file
from scipy.io import savemat

from dimflow.io.matrices import read_covariates, read_matrix
from dimflow.io.tables.read import Layout

VALUES = np.round(np.random.default_rng(0).normal(size=(30, 4)) * [1, 10, 1000, 0.1], 4)
FRAME = pd.DataFrame(VALUES, columns=["alpha", "beta", "gamma", "delta"])
LABELLED = FRAME.assign(subject=[f"{at % 9:03}" for at in range(30)], site="north, upper")


def matlab_73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("X", data=VALUES.T).attrs["MATLAB_class"] = b"double"


def hdf5(path):
    with h5py.File(path, "w") as file:
        file["group/X"], file["rate"] = VALUES, 3


def text(content):
    return lambda path: path.write_bytes(content.encode())


SAVED = {
    "a.npy": lambda path: np.save(path, np.asfortranarray(VALUES)),
    "numbered.npy": lambda path: np.save(path, np.column_stack([np.arange(30), VALUES])),
    "a.npz": lambda path: np.savez(path, X=VALUES, y=np.arange(30)),
    "a.mat": lambda path: savemat(path, {"X": VALUES, "rate": 3}),
    "v73.mat": matlab_73,
    "a.h5": hdf5,
    "a.safetensors": lambda path: save_file({"X": torch.tensor(VALUES)}, path),
    "a.parquet": LABELLED.to_parquet,
    "lists.parquet": pd.DataFrame({"embedding": list(VALUES), "text": "x"}).to_parquet,
    "a.xlsx": lambda path: LABELLED.to_excel(path, startrow=2),
    "index.csv": LABELLED.to_csv,
    "counting_header.csv": lambda path: pd.DataFrame(VALUES).to_csv(path, index=False),
    "counting_both.CSV": pd.DataFrame(VALUES).to_csv,
    "bare.csv": lambda path: np.savetxt(path, VALUES, delimiter=","),
    "numpy.txt": lambda path: np.savetxt(path, VALUES, header="a b c d"),
    "r.tsv": text(FRAME.to_csv(sep="\t", index_label=False)),
    "european.csv": text("\ufeff" + LABELLED.to_csv(sep=";", decimal=",", lineterminator="\r\n")),
    "european_bare.csv": text(FRAME.to_csv(sep=";", decimal=",", header=False, index=False)),
    "titled.csv": text(
        "Study of 2020,,,\n,,,\n" + FRAME.to_csv(index=False).replace("\n", "\n\n", 5) + ",,,\n"
    ),
    "thousands.tsv": text(FRAME.map("{:,.4f}".format).to_csv(sep="\t", index=False)),
    "a.csv.gz": LABELLED.to_csv,
    "a.dat": lambda path: np.savetxt(path, VALUES),
    "remark.txt": lambda path: np.savetxt(path, VALUES, header="made by run 12 of 20", footer="the end"),
    "same_width_remark.txt": lambda path: np.savetxt(path, VALUES, header="made by run 12"),
    "years.csv": FRAME.set_axis([1990, 2000, 2005, 2020], axis=1)
    .rename("c{}".format)
    .rename_axis("country")
    .to_csv,
    "wavelengths.csv": text(FRAME.set_axis([400.5, 401, 401.5, 402], axis=1).to_csv(index=False)),
    "hashes.csv": text(FRAME.rename("#{:06x}".format).rename_axis("colour").to_csv()),
    "hashes_bare.csv": text(FRAME.rename("#a{}".format).to_csv(header=False)),
    "stray_quotes.tsv": text(
        FRAME.assign(note=["x"] * 3 + ["OPEN"] + ["x"] * 20 + ["SHUT"] + ["x"] * 5)
        .to_csv(sep="\t", index=False)
        .replace("OPEN", '"a')
        .replace("SHUT", 'b"')
    ),
    "notes_over_lines.csv": FRAME.assign(note='one,\n\n"two"').to_csv,
    "wrapped_header.csv": text(FRAME.rename(columns={"beta": "beta\n(kg)"}).to_csv(index=False)),
    "joined_exports.csv": text(FRAME[:9].to_csv(index=False) + FRAME[9:].to_csv(index=False)),
    "measures.csv": text(
        FRAME.set_axis(["time_in_hospital", "body mass index", "NO", "run"], axis=1).to_csv(index=False)
    ),
    "identifiers.csv": text(
        FRAME.assign(userId=np.arange(30) * 7 % 11, y=[0, 1, 2] * 10).to_csv(index=False)
    ),
    "metadata.parquet": pd.DataFrame(
        {
            "embedding": list(VALUES),
            "views": VALUES[:, 2] * 9,
            "tokens": [list(range(at)) for at in range(30)],
        }
    ).to_parquet,
    "shuffled_ids.csv": text(
        FRAME.assign(code=np.random.default_rng(0).permutation(30) + 101).to_csv(index=False)
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_form_gives_the_same_matrix(tmp_path, name):
    SAVED[name](path := tmp_path / name)
    before = path.read_bytes()
    np.testing.assert_allclose(read_matrix(path).points, VALUES, rtol=1e-12)
    assert path.read_bytes() == before


def test_labels_are_kept_and_what_is_set_aside_is_said(tmp_path):
    LABELLED.to_csv(path := tmp_path / "a.csv")
    table = read_matrix(path, labels=["Delta"])
    assert table.features == ["alpha", "beta", "gamma"]
    assert table.row_facts["subject"][7] == "007"
    assert "'delta' (as asked), 'subject' (not numbers)" in table.notes[0]
    assert read_matrix(path, features=["*ta"]).features == ["beta", "delta"]
    FRAME.T.to_csv(path)
    np.testing.assert_array_equal(read_matrix(path, "columns").points, VALUES)


def test_several_arrays_are_listed_or_joined(tmp_path):
    np.savez(path := tmp_path / "a.npz", left=VALUES[:, :2], right=VALUES[:, 2:], y=np.arange(30) % 2)
    with pytest.raises(
        ValueError, match=r"3 arrays: left \(30 x 2\), right \(30 x 2\), y \(30\). Choose one with 'key'"
    ):
        read_matrix(path)
    table = read_matrix(path, key=["left", "right"], labels=["y"])
    np.testing.assert_array_equal(table.points, VALUES)
    assert table.row_facts["y"][:3] == [0, 1, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1.5,2\n3.5,\n", "line 3, column 'b', is empty"),
        ("a,b\n1.5,2\n3.5,oops\n4.5,1\n", "line 3, column 'b', has 'oops'"),
        ("a,b\n1.5,2\n3.5,1,7\n4.5,1\n", "line 3 has more cells"),
        ("a\tb\n1,234\t2,345\n5,678\t1,000\n", "decimal comma or a thousands separator"),
        ("name,a,b\nx,1.5,2\ny,2.5,3\nTotal,4,5\n", "line 4 \\('Total'\\) sums up"),
        ("a,b\nx,y\n", "no rows of numbers"),
        ("", "no rows of numbers"),
    ],
)
def test_a_faulty_table_names_its_fault(tmp_path, content, message):
    (path := tmp_path / "a.csv").write_text(content)
    with pytest.raises(ValueError, match=message):
        read_matrix(path)


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.mat", "a.h5", "a.safetensors", "a.parquet", "a.xlsx"])
def test_truncated(tmp_path, name):
    SAVED[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(ValueError, match="truncated"):
        read_matrix(path)


def test_pickles_stay_shut_and_huge_arrays_are_refused_unread(tmp_path):
    np.savez(tmp_path / "a.npz", X=VALUES.astype(object))
    with pytest.raises(ValueError, match="holds Python objects"):
        read_matrix(tmp_path / "a.npz")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("X", (10**7, 10**4), "f4", chunks=True)
    with pytest.raises(ValueError, match="the limit"):
        read_matrix(tmp_path / "a.h5")


def test_covariates_by_trial(tmp_path):
    (path := tmp_path / "a.csv").write_text("choice;speed\nleft;1,5\nright;2\n")
    assert read_covariates(path, [2, 1])[0] == {"choice": ["left", "left", "right"], "speed": [1.5, 1.5, 2]}
    with pytest.raises(ValueError, match="2 rows for 5 samples"):
        read_covariates(path, [5])


@given(
    st.sampled_from([",", ";", "\t", "|"]),
    st.sampled_from(["", "A study\n\n", "# made by run 12\n"]),
    st.lists(
        st.sampled_from(["NA", "None", "1.1", "1.10", "#7", "007", "a, b", '5" disk', "1e3"]),
        min_size=3,
        unique=True,
    ),
    st.booleans(),
)
def test_labels_come_back_as_typed(tmp_path_factory, separator, title, labels, label_first):
    frame = FRAME.assign(label=(typed := np.resize(labels, 30).tolist()))
    frame = frame[["label", *FRAME]] if label_first else frame
    path = tmp_path_factory.mktemp("labels") / "a.csv"
    path.write_text(title + frame.to_csv(sep=separator, index=False))
    table = read_matrix(path)
    np.testing.assert_array_equal(table.points, VALUES)
    assert table.row_facts["label"] == typed


def test_what_is_passed_over_or_doubtful_is_said(tmp_path):
    lines = FRAME.assign(zip=np.arange(30) * 37 % 20).to_csv(index=False).splitlines()
    (path := tmp_path / "a.csv").write_text("\n".join(["A title", *lines[:5], "#" + lines[5], *lines[6:]]))
    notes = " ".join(read_matrix(path).notes)
    for part in "above the table: line 1", "as comments: line 7", "only whole numbers: 'zip'":
        assert part in notes


def test_separator_and_header_overrule_detection(tmp_path):
    np.savetxt(path := tmp_path / "a.out", np.vstack([[5.5, 2, 9, 1], VALUES]), delimiter=":")
    np.testing.assert_array_equal(read_matrix(path, layout=Layout(":", 1)).points, VALUES)
    np.savetxt(path := tmp_path / "a.csv", np.vstack([np.arange(4), VALUES]), "%g", ",")
    assert len(read_matrix(path, layout=Layout(header=False)).points) == 31


def test_a_very_wide_table(tmp_path, rng):
    pd.DataFrame(values := rng.normal(size=(12, 7000))).add_prefix("gene").to_csv(path := tmp_path / "a.csv")
    np.testing.assert_array_equal(read_matrix(path).points, values)


def test_columns_of_lists_and_of_images(tmp_path):
    frame = pd.DataFrame({"one": list(VALUES), "two": list(VALUES[:, :2]), "size": VALUES[:, 0]})
    frame.to_parquet(path := tmp_path / "a.parquet")
    np.testing.assert_array_equal(read_matrix(path, key=["two"]).points, VALUES[:, :2])
    refused = {
        "several columns hold lists: one, two": frame,
        "differ in length": FRAME.assign(tokens=[[0.5] * (at + 1) for at in range(30)]),
        "holds images": FRAME.assign(image=[{"bytes": b"x", "path": "a.png"}] * 30),
    }
    for message, faulty in refused.items():
        faulty.to_parquet(path)
        with pytest.raises(ValueError, match=message):
            read_matrix(path)


def test_a_spreadsheet_error_in_the_first_column_is_no_comment(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n" + "1.5,2.5\n" * 5 + "#DIV/0!,3.5\n2.5,1.5\n")
    with pytest.raises(ValueError, match="line 7, column 'a', has '#DIV/0!'"):
        read_matrix(tmp_path / "a.csv")
