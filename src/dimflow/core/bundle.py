"""Where the workflow, scripts, configs and profiles that go with this package are."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def workflow_root() -> Path:
    """Inside an installed wheel, or else the checkout."""
    bundled = PACKAGE / "bundled"
    return bundled if bundled.is_dir() else PACKAGE.parents[1]
