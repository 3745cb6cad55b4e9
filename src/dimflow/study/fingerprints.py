"""Short hashes of code and of input files. Snakemake sees neither imports nor a file swapped for an older one."""

import ast
import io
import tokenize
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

from dimflow.folders import list_images
from dimflow.study.checksums import checksum

PACKAGE = Path(__file__).parent.parent


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


@cache
def code_hash(script: Path, *modules: str) -> str:
    """Covers a script, the named modules, and every dimflow module that those import."""
    pending, seen = [script, *filter(None, map(_module_file, modules))], set()
    while pending:
        if (path := pending.pop()) not in seen:
            seen.add(path)
            pending += _parsed(path)[1]
    return digest("".join(sorted(_parsed(path)[0] for path in seen)))


def _module_file(module: str) -> Path | None:
    package, *parts = module.split(".")
    path = PACKAGE.joinpath(*parts).with_suffix(".py")
    return path if package == "dimflow" and parts and path.is_file() else None


@cache
def _parsed(path: Path) -> tuple[str, list[Path]]:
    """The hash of a file's text without comments and docstrings, and the files that it imports.

    Text, because tokens and syntax trees differ between versions of Python.
    """
    text = path.read_text(encoding="utf-8")
    lines = text.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(text).readline) if "#" in text else ():
        if token.type == tokenize.COMMENT:
            lines[token.start[0] - 1] = token.line[: token.start[1]]
    modules = []
    for node in _statements(ast.parse(text)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            for line in range(node.lineno - 1, node.end_lineno or node.lineno):
                lines[line] = ""
        elif isinstance(node, ast.ImportFrom):
            modules += [node.module or "", *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
    code = "\n".join(filter(None, map(str.rstrip, lines)))
    return digest(code), list(filter(None, map(_module_file, modules)))


def _statements(parent: ast.AST) -> Iterator[ast.AST]:
    """Several times quicker than ast.walk, which visits every expression too."""
    for part in "body", "orelse", "handlers", "finalbody", "cases":
        for node in getattr(parent, part, ()):
            yield node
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
