"""The names by which files are recognised, both when jobs are planned and when they read."""

# Each recording format's main file, and the files beside it that hold the rest.
COMPANIONS = {".edf": (), ".bdf": (), ".fif": (), ".gdf": (), ".vhdr": (".vmrk", ".eeg"), ".set": (".fdt",)}
RECORDINGS = (*COMPANIONS, ".fif.gz")
SOUNDS = (".wav", ".flac", ".ogg", ".mp3", ".aiff")
ARCHIVES = (".tar.gz", ".tgz", ".tar")
IMAGE_SETS = ("-ubyte", "-ubyte.gz", ".bin", *ARCHIVES)
# The files that hold each split's images, among IDX files or in a CIFAR or STL-10 archive.
SPLIT_FILES = {
    "train": r"(qmnist-)?train-images.idx3-ubyte(\.gz)?|data_batch_\d\.bin|train\.bin|train_X\.bin",
    "test": r"(qmnist-test|t10k)-images.idx3-ubyte(\.gz)?|test_batch\.bin|test\.bin|test_X\.bin",
    "unlabeled": r"unlabeled_X\.bin",
}
