"""Every real recording, NWB file and file of spikes goes through the workflow, or is refused for its true reason."""

import numpy as np

from dimflow.io.formats import RECORDINGS

AS_IT_IS = {"band": None, "resample": None, "temporal": "none"}
# The settings that each needs, and the channels or units that it then gives.
READ = {
    "formats/bdf/test_bdf_stim_channel.bdf": ({}, 3),
    "formats/brainvision/test-user-annotation.vhdr": ({}, 2),
    "formats/brainvision/test_NO.vhdr": (AS_IT_IS, 63),
    "formats/edf/chtypes_edf.edf": ({}, 29),
    "formats/edf/test_reduced.edf": ({}, 125),
    "formats/eeglab/test_epochs_onefile.set": (AS_IT_IS, 2),
    "formats/eeglab/test_raw.set": ({"band": [1, 40], "duration": 30}, 32),
    "formats/eeglab/test_raw_h5.set": ({"band": [1, 40], "duration": 30}, 32),
    "formats/egi/test_egi_multiepoch_paused.mff": ({}, 253),
    "formats/fif/mgh70_raw.fif": (AS_IT_IS, 64),
    "formats/kit/Example_PQA160C_1001-export_anonymyze.con": (AS_IT_IS, 160),
    "formats/meg/141027_cropped_90Hz_raw.fif": ({"band": [1, 40], "channels": {"types": "mag"}}, 102),
    "formats/meg/sample_audvis_trunc_regIn_raw_sss.fif": (AS_IT_IS | {"reference": "average"}, 366),
    "formats/nihon_kohden/MB0400FU.EEG": ({}, 21),
    "formats/snirf/2021-10-01_002.snirf": ({"band": [0.05, 1], "resample": None}, 44),
    "ieeg/sample_ecog.edf": ({}, 76),
    "eegmmidb/S001/S001R01.edf": ({"duration": 20}, 64),
    "tiny_bids": ({"band": [5, 80]}, 63),
    "gripforce_bids": ({}, 9),
    "nwb/A8604-211122.nwb": ({"bin": 0.2, "smooth": 0.3}, 3),
    "nwb/sub-4_ses-4_ecephys+image.nwb": ({"bin": 0.2, "smooth": 0.2, "trials": "encoding_table"}, 35),
    "reaching/ex1_spikecounts.mat": ({"bin": 0.05, "rate": 1000}, 61),
    "reaching/ex2_rawspiketrains.mat": ({"bin": 0.02, "rate": 1000, "smooth": 0.04}, 61),
    "head_direction/dataHD.mat": ({"key": "Qrem", "rate": 100, "bin": 0.1, "smooth": 0.2}, 19),
    "v1v2/sample_data.mat": ({"key": "Y_V2", "trial_length": 10}, 31),
}
REFUSED = {
    "formats/edf/SC4001EC-Hypnogram.edf": "it holds only annotations",
    "formats/brainvision/test_NO.vhdr": "its longest unbroken stretch is 0.448 s",
    "formats/snirf/2021-10-01_002.snirf": "sampled at 10.1725 Hz, too low a rate",
    "nwb/A8604-211122.nwb": "Set 'bin'",
}


def test_each_is_read_or_refused_for_its_reason(study, shared):
    def dataset(path):
        kind = "population" if path.endswith((".nwb", ".mat")) else "recordings"
        return {"kind": kind, "path": str(shared / "data" / path)}

    mains = {str(path.relative_to(shared / "data")) for path in shared.glob("data/formats/*/*")}
    assert {path for path in mains if path.lower().endswith(RECORDINGS) and path[-4:] != ".eeg"} <= {
        *READ,
        *REFUSED,
    }
    study.config["k_max"] = 10
    study.config["datasets"] = {f"read{at}": dataset(path) | READ[path][0] for at, path in enumerate(READ)}
    study.config["datasets"] |= {f"refused{at}": dataset(path) for at, path in enumerate(REFUSED)}
    cells = study.cells(fails=True)
    found = {path: cells[name].iloc[0] for at, path in enumerate(READ) if (name := f"read{at}") in cells}
    assert {path: row["ambient_dim"] for path, row in found.items()} == {path: READ[path][1] for path in READ}
    assert all(row["id"] < 1.5 * row["ambient_dim"] for row in found.values())
    np.testing.assert_allclose(
        *(found[f"formats/eeglab/{name}.set"]["id"] for name in ("test_raw", "test_raw_h5"))
    )
    for at, reason in enumerate(REFUSED.values()):
        assert reason in next((study.results / f"logs/preprocess/refused{at}").iterdir()).read_text()
    assert "Traceback" not in study.output
    assert "damaged" not in study.output
