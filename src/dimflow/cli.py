"""The dimflow command. Heavy imports wait until a command needs them, so that --help answers at once."""

import argparse
import os
import re
import sys
from pathlib import Path
from typing import Any

from dimflow.core.bundle import workflow_root
from dimflow.core.errors import InputError, located
from dimflow.core.garbage import collect_rarely
from dimflow.estimators.catalog import DEFAULT_ESTIMATORS, ESTIMATORS

CONFIG = Path("config.yaml")
# These ask for what only Snakemake's full output shows.
SNAKEMAKES_OWN_OUTPUT = re.compile(
    r"-[a-zA-Z]*[np][a-zA-Z]*\d*|-q|--(verbose|dry-?run|print|quiet|logger|debug|list|lint|report|delete|clean|touch|\w*-?summary).*"
)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="dimflow", description="Measure the intrinsic dimension of data.")
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help="write a commented config to start from")
    init.add_argument("path", nargs="?", type=Path, default=CONFIG, help="default: config.yaml")
    commands.add_parser(
        "run",
        help=(
            "run the workflow on config.yaml, or else the demo; takes Snakemake's arguments, and --verbose for"
            " all of its output"
        ),
    )
    one = commands.add_parser("estimate", help="estimate one file, with no config")
    one.add_argument(
        "file", type=Path, help="a matrix, table, recording, population, sound, image set or folder of images"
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
        "--local", action="store_true", help="one estimate for each sample (default: MLE, k = 20)"
    )
    one.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    one.add_argument("--threads", type=int)
    one.add_argument("--kind", help="matrix, recordings, population, audio or images (default: by the file)")
    # Each of these is the dataset key of its name. One that is not given stays out of the namespace.
    keys = one.add_argument_group(
        "how to read the file, as in a study's config", argument_default=argparse.SUPPRESS
    )
    keys.add_argument(
        "--temporal",
        choices=["auto", "none"],
        help="correct for neighbours in time (default: for recordings and populations)",
    )
    keys.add_argument("--queries", type=int, help="average over this many points")
    keys.add_argument("--metric", choices=["euclidean", "cosine", "precomputed"])
    keys.add_argument(
        "--no-screen",
        dest="screen",
        action="store_false",
        help="keep isolated points, near-duplicates and bursts",
    )
    keys.add_argument("--samples-axis", choices=["rows", "columns"])
    keys.add_argument("--key", nargs="+", help="which arrays, sheet or Parquet columns of the file")
    keys.add_argument("--labels", nargs="+", metavar="COLUMN", help="columns that are not features")
    keys.add_argument("--features", nargs="+", metavar="COLUMN", help="the only columns that are")
    keys.add_argument("--pooling", help="of tokens or feature maps: mean, cls, last, flatten or tokens")
    keys.add_argument("--mask", help="the array that is 0 where tokens are padding")
    keys.add_argument("--decimal", choices=[".", ","], help="the decimal mark, where it is ambiguous")
    keys.add_argument("--separator", help="one character, tab or space")
    keys.add_argument("--header", type=_header, metavar="LINE", help="the header's line, or false for none")
    keys.add_argument("--split", choices=["train", "test", "unlabeled"], help="of an image set")
    keys.add_argument(
        "--band", nargs="+", metavar="HZ", help="a recording's pass band (default: 1 80), or none"
    )
    keys.add_argument("--resample", metavar="HZ", help="a recording's new rate (default: 250), or none")
    keys.add_argument(
        "--channels", type=_mapping, metavar="YAML", help="such as '{types: [eeg], exclude: [LOC]}'"
    )
    keys.add_argument("--bin", type=float, metavar="SECONDS", help="for spikes")
    keys.add_argument("--smooth", type=float, metavar="SD", help="for a population")
    keys.add_argument("--rate", type=float, help="rows a second")
    keys.add_argument("--trials", metavar="TABLE", help="an NWB file's table of trials")
    return parser


def _header(text: str) -> int | bool:
    return text.lower() == "true" if text.lower() in ("true", "false", "none") else int(text)


def _mapping(text: str) -> Any:
    import yaml

    try:
        # Every value stays text, so that a channel may be named 010.
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(text) from error


def _have_a_cache_folder() -> None:
    """Snakemake stops where it cannot write under the home folder, as on some clusters and in containers."""
    import platformdirs

    try:
        (folder := Path(platformdirs.user_cache_dir("snakemake"))).mkdir(parents=True, exist_ok=True)
        writable = os.access(folder, os.W_OK)
    except OSError:
        writable = False
    if not writable:
        os.environ["XDG_CACHE_HOME"] = str(Path(".snakemake", "cache").absolute())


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


def _brief_logger() -> list[str]:
    from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

    from dimflow.launch import progress

    LoggerPluginRegistry().register_plugin("snakemake_logger_plugin_dimflow", progress)
    # The jobs then write to their logs alone.
    os.environ["DIMFLOW_QUIET"] = "1"
    if not sys.stderr.isatty():
        os.environ["TQDM_DISABLE"] = "1"
    return ["--logger", "dimflow"]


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
    _have_a_cache_folder()
    from snakemake.cli import main as snakemake

    logger = [] if any(map(SNAKEMAKES_OWN_OUTPUT.fullmatch, arguments)) else _brief_logger()
    arguments = [argument for argument in arguments if argument != "--verbose"]
    sys.argv[1:] = [*config, *logger, "--snakefile", str(root / "Snakefile"), *arguments]
    snakemake()


def _estimate(options: argparse.Namespace) -> None:
    from dimflow.api import estimate_rows, reach_of
    from dimflow.study.single_file import sample_of_file

    own = ("command", "file", "k", "estimator", "interval", "local", "device", "threads", "kind")
    given = {
        key: None if value in ("none", ["none"]) and key in ("band", "resample") else value
        for key, value in vars(options).items()
        if key not in own
    }
    reach = reach_of(options.estimator, options.k, options.interval)
    sample, notes = sample_of_file(
        options.file, options.kind, given, {"device": options.device, "threads": options.threads}, reach
    )
    for note in notes:
        print(f"{options.file}: {note}", file=sys.stderr)
    if options.local:
        return _local(sample, options)
    with located(str(options.file)):
        rows = estimate_rows(sample, options.estimator, options.k, options.interval)
    if sys.stdout.isatty():
        from dimflow.analyses.dimension.estimate import dimension

        try:
            print(dimension(sample), end="\n\n")
        except InputError as error:
            print(f"No dimension: {error}", end="\n\n")
    _print(rows)


def _local(sample: Any, options: argparse.Namespace) -> None:
    from dimflow.analyses.local import local_table
    from dimflow.io.tables.write import as_text

    names, ks = ["mle"] if options.estimator is DEFAULT_ESTIMATORS else options.estimator, options.k or [20]
    if options.interval or len(names) > 1 or len(ks) > 1:
        raise InputError("--local takes one estimator and one k, and no --interval. Remove the rest.")
    with located(str(options.file)):
        table = local_table(sample, names[0], ks[0])
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    _print(
        [
            {str(key): as_text(cell) if isinstance(cell, str) else cell for key, cell in row.items()}
            for row in rows
        ]
    )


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
