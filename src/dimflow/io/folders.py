"""List the files in a folder. Both the planning of jobs and the job itself need the same list."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from dimflow.core.errors import InputError

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".ppm", ".pgm")
MOST_FILES = 2_000_000


def walk(folder: Path) -> list[str]:
    """The files within a folder, through links too. Hidden ones, and a study's own results, are not among them."""
    names = []
    for parent, folders, files in os.walk(folder, followlinks=True):
        here = Path(parent)
        if ".settings" in folders and here.resolve().parent.name == "results" and here != folder:
            folders.clear()
            continue
        folders[:] = [
            name for name in folders if not name.startswith((".", "__MACOSX")) and not _loops(here / name)
        ]
        within = here.relative_to(folder).as_posix()
        names += [name if within == "." else f"{within}/{name}" for name in files if not name.startswith(".")]
        if len(names) > MOST_FILES:
            raise InputError(f"{folder} holds over {MOST_FILES:,} files, the limit. Give a smaller folder.")
    return sorted(names)


def _loops(folder: Path) -> bool:
    return folder.is_symlink() and any(
        above.resolve() == folder.resolve() for above in folder.absolute().parents
    )


def list_images(folder: Path, exclude: Sequence[str] = ()) -> tuple[list[str], list[str]]:
    """Paths within the folder: of its images, and of its other files."""
    names = walk(folder)
    for pattern in exclude:
        kept = [
            name
            for name in names
            if not any(
                pattern == one or fnmatchcase(one, pattern)
                for one in (name, name.rpartition("/")[2], f"{folder}/{name}")
            )
        ]
        if len(kept) == len(names):
            raise InputError(f"'{pattern}' in 'exclude' matches no file in {folder}. Correct it.")
        names = kept
    return [name for name in names if name.lower().endswith(IMAGE_SUFFIXES)], [
        name for name in names if not name.lower().endswith(IMAGE_SUFFIXES)
    ]
