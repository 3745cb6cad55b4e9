"""Short hashes of code and of input files. Snakemake sees neither imports nor a file swapped for an older one."""

import ast
import io
import re
import tokenize
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from dimflow.core.bundle import PACKAGE
from dimflow.io.folders import list_images
from dimflow.study.checksums import checksum, digest, remembered

# These word the errors and choose the device, which decides no result.
DECIDE_NOTHING = (
    "dimflow.core.errors",
    "dimflow.io.remarks",
    "dimflow.kernels.accelerator",
    "dimflow.kernels.devices",
)
ONLY_TELLS = re.compile(r"raise |return InputError\(|log\.|warnings\.warn\(|fall_back\(")
# The text in these is for a message, and their other arguments count.
ALSO_TELLS = re.compile(r"refuse_options\(|require_within_limit\(")


@cache
def code_hash(script: Path, *modules: str) -> str:
    """Covers a script, the named modules, and every dimflow module that those import."""
    pending, hashes = [script, *(file for module in modules for file in _files_of(module))], {}
    while pending:
        if (path := pending.pop()) not in hashes:
            hashes[path], imported = _parsed(path)
            pending += imported
    return digest("".join(sorted(hashes.values())))


@cache
def _files_of(module: str) -> list[Path]:
    """The module's own, and those of the packages between it and dimflow."""
    package, *parts = module.split(".")
    if package != "dimflow" or module in DECIDE_NOTHING:
        return []
    folders = [PACKAGE.joinpath(*parts[:depth]) for depth in range(1, len(parts) + 1)]
    files = [
        *(folder / "__init__.py" for folder in folders),
        *(folder.with_suffix(".py") for folder in folders[-1:]),
    ]
    return [file for file in files if file.is_file()]


@cache
def _parsed(path: Path) -> tuple[str, list[Path]]:
    code, modules = remembered(str(path), _own_hash(), _parse)
    return code, [file for module in modules for file in _files_of(module)]


@cache
def _own_hash() -> str:
    return digest(Path(__file__).read_text(encoding="utf-8"))


def _parse(path: str) -> tuple[str, list[str]]:
    """The hash of a file's text without comments, docstrings and messages; and the modules that it imports.

    Text, because tokens and syntax trees differ between versions of Python.
    """
    text = Path(path).read_text(encoding="utf-8")
    lines, modules = text.split("\n"), []
    for token in tokenize.generate_tokens(io.StringIO(text).readline) if "#" in text else ():
        if token.type == tokenize.COMMENT:
            lines[token.start[0] - 1] = token.line[: token.start[1]]
    for node in _statements(ast.parse(text)):
        span, first = slice(node.lineno - 1, node.end_lineno), lines[node.lineno - 1][node.col_offset :]
        if isinstance(node, ast.ImportFrom):
            above = Path(path).parents[node.level - 1].relative_to(PACKAGE.parent).parts if node.level else ()
            module = ".".join([*above, *filter(None, [node.module])])
            modules += [module, *(f"{module}.{alias.name}" for alias in node.names)]
            if module not in DECIDE_NOTHING:
                continue
            kept = ""
        elif isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
            continue
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            kept = ""
        elif found := ONLY_TELLS.match(first):
            kept = " " * node.col_offset + "raise" if found[0].startswith("r") else ""
        elif ALSO_TELLS.match(first):
            kept = " " * node.col_offset + re.sub(r'f?"[^"]*"|[\s,]', "", "".join(lines[span]))
        else:
            continue
        lines[span] = [kept, *[""] * (len(lines[span]) - 1)]
    return digest("\n".join(filter(None, map(str.rstrip, lines)))), modules


def _statements(parent: ast.AST) -> Iterator[ast.stmt]:
    """Several times quicker than ast.walk, which visits every expression too."""
    for part in "body", "orelse", "handlers", "finalbody", "cases":
        for node in getattr(parent, part, ()):
            yield from [node] if isinstance(node, ast.stmt) else []
            yield from _statements(node)


def files_hash(paths: Iterable[str]) -> str:
    """By content, so that a checkout changes nothing and a swap is seen. Of a folder: its images, with their names."""
    marks: list[object] = []
    for path in paths:
        if Path(path).is_dir():
            marks += [(name, checksum(f"{path}/{name}")) for name in list_images(Path(path), [])[0]]
        else:
            marks.append(checksum(path))
    return digest(repr(marks))
