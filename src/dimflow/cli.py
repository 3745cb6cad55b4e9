"""The dimflow command. Heavy imports wait until a command needs them, so that --help answers at once."""

import argparse
import sys
from pathlib import Path
from typing import Any

from dimflow.bundle import workflow_root
from dimflow.errors import InputError, located
from dimflow.estimators.catalog import DEFAULT_ESTIMATORS, DEFAULT_K, ESTIMATORS
from dimflow.garbage import collect_rarely

CONFIG = Path("config.yaml")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="dimflow", description="Measure the intrinsic dimension of data.")
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help="write a commented config to start from")
    init.add_argument("path", nargs="?", type=Path, default=CONFIG, help="default: config.yaml")
    commands.add_parser(
        "run", help="run the workflow on config.yaml, or else the demo; takes Snakemake's arguments"
    )
    one = commands.add_parser("estimate", help="estimate one file, with no config")
    one.add_argument(
        "file", type=Path, help="a matrix, table, recording, sound, image set or folder of images"
    )
    one.add_argument(
        "-k", type=int, nargs="+", help="neighbours (default: those of 10, 20, ... 100 that fit)"
    )
    one.add_argument(
        "--estimator",
        nargs="+",
        default=DEFAULT_ESTIMATORS,
        metavar="NAME",
        help=f"of: {', '.join(ESTIMATORS)}",
    )
    one.add_argument("--interval", action="store_true", help="add 95%% intervals")
    one.add_argument(
        "--temporal",
        choices=["auto", "none"],
        help="correct for neighbours in time (default: for recordings and sound)",
    )
    one.add_argument("--queries", type=int, help="average over this many points")
    one.add_argument("--metric", choices=["euclidean", "cosine", "precomputed"], default="euclidean")
    one.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    one.add_argument("--threads", type=int)
    one.add_argument("--samples-axis", choices=["rows", "columns"], default="rows")
    one.add_argument("--key", nargs="+", default=[], help="which arrays or sheet of the file")
    one.add_argument(
        "--labels", nargs="+", default=[], metavar="COLUMN", help="columns that are not features"
    )
    one.add_argument("--features", nargs="+", default=[], metavar="COLUMN", help="the only columns that are")
    one.add_argument("--decimal", choices=[".", ","], help="the decimal mark, where it is ambiguous")
    one.add_argument(
        "--band",
        type=float,
        nargs=2,
        metavar=("LOW", "HIGH"),
        help="a recording's pass band in Hz (default: 1 80)",
    )
    return parser


def _init(path: Path) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write((workflow_root() / "config" / "template.yaml").read_text(encoding="utf-8"))
    except FileExistsError:
        raise InputError(
            f"{path} exists already, and is left as it is. Edit it, or give another name."
        ) from None
    print(
        f"Wrote {path}. List your data in it, then run: dimflow run"
        + ("" if path == CONFIG else f" --configfile {path}")
    )


def _run(arguments: list[str]) -> None:
    root = workflow_root()
    # `--profile slurm` and `--profile profiles/slurm` mean the bundled one, unless there is such a folder here.
    for at, argument in enumerate(arguments[:-1]):
        if (
            argument == "--profile"
            and arguments[at + 1] in ("slurm", "profiles/slurm")
            and not Path(arguments[at + 1]).exists()
        ):
            arguments[at + 1] = str(root / "profiles" / "slurm")
    named = any(argument.startswith("--configfile") for argument in arguments)
    config = ["--configfile", str(CONFIG)] if CONFIG.exists() and not named else []
    from dimflow import warm_start

    # It warms up on another core while Snakemake loads.
    warm_start.launch()
    from snakemake.cli import main as snakemake

    sys.argv[1:] = [*config, "--snakefile", str(root / "Snakefile"), *arguments]
    snakemake()


def _estimate(options: argparse.Namespace) -> None:
    from dimflow.api import estimate_rows
    from dimflow.single_file import sample_of_file

    sample, notes = sample_of_file(options.file, vars(options))
    for note in notes:
        print(f"{options.file}: {note}", file=sys.stderr)
    with located(str(options.file)):
        ks = options.k or [k for k in DEFAULT_K if k <= sample.most_neighbors] or DEFAULT_K[:1]
        _print(estimate_rows(sample, options.estimator, ks, options.interval))


def _print(rows: list[dict[str, Any]]) -> None:
    """Aligned and rounded for a terminal; TSV with every digit for a pipe."""
    readable = sys.stdout.isatty()

    def shown(value: Any) -> str:
        return (
            "" if value is None else f"{value:.2f}" if readable and isinstance(value, float) else str(value)
        )

    lines = [list(rows[0]), *([shown(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.rjust, line, widths)) if readable else "\t".join(line))


def main() -> None:
    collect_rarely()
    if sys.argv[1:2] == ["run"]:
        return _run(sys.argv[2:])
    options = _parser().parse_args()
    try:
        _init(options.path) if options.command == "init" else _estimate(options)
    except (InputError, OSError) as error:
        sys.exit(f"dimflow: {error}")
    except MemoryError:
        sys.exit("dimflow: out of memory. Use --queries, or a smaller file.")
