"""The names by which files are recognised, both when jobs are planned and when they read."""

# What mne.io.read_raw reads. A test keeps this list level with MNE's.
RECORDINGS = (
    *(
        ".edf",
        ".bdf",
        ".gdf",
        ".vhdr",
        ".ahdr",
        ".set",
        ".fif",
        ".fif.gz",
        ".eeg",
        ".cnt",
        ".mff",
        ".mefd",
        ".nxe",
    ),
    *(
        ".hdr",
        ".snirf",
        ".data",
        ".sqd",
        ".con",
        ".ds",
        ".dap",
        ".rs3",
        ".cdt",
        ".cdt.dpa",
        ".cdt.cef",
        ".cef",
    ),
    *(".nedf", ".asc", ".ns3", ".lay"),
)
# MNE reads these too, but they more often hold something else.
ALSO_RECORDINGS = (".mat", ".bin", ".txt", ".dat")
ARRAY_FILES = (".npy", ".npz", ".mat", ".h5", ".hdf5", ".safetensors", ".pt", ".pth", ".h5ad")
# Suite2p's files of cells x time, each with that of its neuropil.
SUITE2P = {"F.npy": "Fneu.npy", "F_chan2.npy": "Fneu_chan2.npy", "spks.npy": ""}
DELIMITED = (".csv", ".tsv", ".txt", ".dat", ".tab")
COLUMNAR = (".parquet", ".arrow", ".feather")
TABLES = (*DELIMITED, ".xlsx", *COLUMNAR)
JSON_LINES = (".jsonl", ".ndjson", ".json")
PICKLES = (".pkl", ".pickle", ".p", ".joblib")
SOUNDS = (".wav", ".flac", ".ogg", ".mp3", ".aiff", ".aif", ".opus")
ARCHIVES = (".tar.gz", ".tgz", ".tar")
IMAGE_SETS = ("-ubyte", "-ubyte.gz", ".bin", *ARCHIVES)
# The files that hold each split's images, among IDX files or in a CIFAR or STL-10 archive.
SPLIT_FILES = {
    "train": r"(qmnist-)?train-images.idx3-ubyte(\.gz)?|data_batch_\d\.bin|train\.bin|train_X\.bin",
    "test": r"(qmnist-test|t10k)-images.idx3-ubyte(\.gz)?|test_batch\.bin|test\.bin|test_X\.bin",
    "unlabeled": r"unlabeled_X\.bin",
}
# MNE's types of channel that measure the brain.
ELECTRODES = ("eeg", "ecog", "seeg", "dbs")
MEG = ("mag", "grad")
FNIRS = ("fnirs_cw_amplitude", "fnirs_fd_ac_amplitude", "fnirs_od", "hbo", "hbr")
BRAIN_TYPES = (*ELECTRODES, *MEG, *FNIRS, "csd")
