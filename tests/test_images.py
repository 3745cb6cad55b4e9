from pathlib import Path

import numpy as np
import pytest
from made_up import cifar_bytes, write_idx, write_tar
from PIL import Image

from dimflow.kinds.images import Reading
from dimflow.kinds.images.binaries import read_image_files
from dimflow.kinds.images.find import find
from dimflow.kinds.images.pixels import as_images, choose, pixels
from dimflow.kinds.images.read import images as read_images
from dimflow.kinds.images.settings import Settings


def read(path, split=None):
    [item] = find(Settings(kind="images", path=str(path), split=split), {}, None)
    return read_image_files([Path(file) for file in item.files], split or "test")


@pytest.mark.parametrize(
    ("images", "labels"),
    [
        ("t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz"),
        ("t10k-images.idx3-ubyte", "t10k-labels.idx1-ubyte"),
        ("qmnist-test-images-idx3-ubyte.gz", "qmnist-test-labels-idx2-int.gz"),
    ],
)
def test_idx(tmp_path, rng, images, labels):
    digits, classes = rng.integers(256, size=(9, 28, 28), dtype=np.uint8), np.arange(9, dtype=np.uint8)
    write_idx(tmp_path / images, digits)
    write_idx(tmp_path / labels, np.outer(classes, range(1, 9)).astype(">i4") if "int" in labels else classes)
    for path in tmp_path, tmp_path / images:
        found = read(path)
        np.testing.assert_array_equal(found[0][..., 0], digits)
        np.testing.assert_array_equal(found[1], classes)


def test_cifar_and_stl10(tmp_path, rng):
    small, large = (rng.integers(256, size=(6, side, side, 3), dtype=np.uint8) for side in (32, 96))
    classes = np.arange(1, 7, dtype=np.uint8)
    batches = {
        f"c/data_batch_{at + 1}.bin": cifar_bytes(small[at * 3 :][:3], classes[at * 3 :][:3]) for at in (1, 0)
    }
    layouts = [
        (batches | {"c/test_batch.bin": cifar_bytes(small[:1], [0])}, small),
        ({"cifar-100-binary/train.bin": cifar_bytes(small, classes * 0, classes)}, small),
        ({"s/train_X.bin": large.transpose(0, 3, 2, 1).tobytes(), "s/train_y.bin": classes.tobytes()}, large),
    ]
    for number, (members, images) in enumerate(layouts):
        (unpacked := tmp_path / str(number)).mkdir()
        for name, data in members.items():
            (unpacked / name.split("/")[1]).write_bytes(data)
        for path in unpacked, write_tar(tmp_path / "set.tar.gz", members):
            found = read(path, "train")
            np.testing.assert_array_equal(found[0], images)
            np.testing.assert_array_equal(found[1], classes)


def test_an_archive_writes_nothing_anywhere(tmp_path, rng):
    batch = cifar_bytes(rng.integers(256, size=(2, 32, 32, 3)), [0, 1])
    archive = write_tar(
        tmp_path / "in" / "set.tar.gz", {"../test_batch.bin": batch, f"{tmp_path}/other": b"x"}
    )
    assert len(read(archive)[0]) == 2
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [archive]


@pytest.mark.parametrize("name", ["images-idx3-ubyte", "images-idx3-ubyte.gz", "set.tar.gz"])
def test_truncated(tmp_path, rng, name):
    images = rng.integers(256, size=(20, 32, 32, 3), dtype=np.uint8)
    path = tmp_path / name
    write_tar(path, {"test_batch.bin": cifar_bytes(images, range(20))}) if "tar" in name else write_idx(
        path, images[..., 0]
    )
    path.write_bytes(path.read_bytes()[:-900])
    with pytest.raises(ValueError, match="truncated"):
        read(path)


def test_wrong_split_and_pickles(tmp_path):
    with pytest.raises(ValueError, match="no 'test' split. Set split to train"):
        read(write_tar(tmp_path / "a.tar.gz", {"train.bin": b""}))
    with pytest.raises(ValueError, match="pickle"):
        read(write_tar(tmp_path / "b.tar.gz", {"cifar-10-batches-py/test_batch": b""}))


def test_a_subset_avoids_repeats(rng):
    images = rng.integers(256, size=(30, 8, 8, 3), dtype=np.uint8).repeat(2, axis=0)
    chosen = choose(images, 10, 25, rng)
    assert chosen.min() >= 10
    assert len(np.unique(pixels(images[chosen], "native"), axis=0)) == 25
    assert pixels(images, [16, 32]).shape == (60, 512)


def test_a_folder_of_any_modes_and_sizes(tmp_path, rng):
    grey = rng.integers(256, size=(20, 30), dtype=np.uint8)
    picture, exif = Image.fromarray(grey), Image.Exif()
    exif[0x0112] = 6
    for name in "cats", "dogs", ".cache":
        (tmp_path / name).mkdir()
    picture.save(tmp_path / "cats/grey.PNG")
    picture.convert("P").save(tmp_path / "cats/palette é.gif")
    picture.convert("RGBA").save(tmp_path / "cats/alpha.png")
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "dogs/deep.tif")
    picture.rotate(90, expand=True).save(tmp_path / "dogs/turned.png", exif=exif)
    Image.new("RGBA", (7, 5), (9, 9, 9, 0)).save(tmp_path / "dogs/z_clear.png")
    for stray in "dogs/Thumbs.db", "cats/._grey.png", ".cache/a.png":
        (tmp_path / stray).write_text("not an image")

    images, facts = read_images([tmp_path], Reading())
    labels, strays = (
        np.array(facts["row_facts"]["label"]),
        [name.removeprefix(f"{tmp_path}/") for name in facts["strays"]],
    )
    assert (list(labels), strays) == (["cats"] * 3 + ["dogs"] * 3, ["dogs/Thumbs.db"])
    np.testing.assert_array_equal(pixels(images, [20, 30]), [grey.ravel()] * 5 + [np.full(600, 255)])

    (tmp_path / "dogs/cut.png").write_bytes((tmp_path / "cats/grey.PNG").read_bytes()[:200])
    with pytest.raises(ValueError, match="cut.png is truncated"):
        pixels(read_images([tmp_path], Reading())[0], [20, 30])
    assert len(read_images([tmp_path], Reading(exclude=["cut.png"]))[0]) == 6


def test_normalised_floats_are_refused(rng):
    with pytest.raises(ValueError, match="without any model's normalisation"):
        as_images(rng.normal(size=(3, 8, 8)))


@pytest.mark.parametrize(
    ("dtype", "low", "high"), [("u2", 0, 4095), ("u2", 30000, 30450), ("i4", -900, 900), ("f4", 0, 255)]
)
def test_deep_pictures_and_pages_share_one_scale(tmp_path, rng, dtype, low, high):
    grey = rng.integers(256, size=(6, 30, 30)) // np.array([1, 1, 1, 2, 4, 300])[:, None, None]
    first, *others = (
        Image.fromarray(page) for page in np.rint(low + grey * (high - low) / 255).astype(dtype)
    )
    first.save(tmp_path / "stack.tif", save_all=True, append_images=others[:3])
    for at, picture in enumerate(others[3:]):
        picture.save(tmp_path / f"then{at}.tif")
    images, facts = read_images([tmp_path], Reading())
    notes = facts["notes"]
    np.testing.assert_allclose(pixels(images, "native"), grey.reshape(6, -1), atol=1)
    assert "3 files gave 6 images" in notes[-1]
