"""Where the workflow, scripts, configs and profiles that go with this package are."""

from pathlib import Path


def workflow_root() -> Path:
    """Inside an installed wheel, or else the checkout."""
    bundled = Path(__file__).with_name("bundled")
    return bundled if bundled.is_dir() else Path(__file__).parents[2]
