"""Imports run one way."""

import ast
import re

from running import ROOT

PACKAGE = ROOT / "src" / "dimflow"
# Each may import only those before it.
ORDER = [
    *(
        "core",
        "kernels",
        "io",
        "download",
        "search",
        "sampling",
        "simulate",
        "kinds",
        "embed",
        "estimators",
        "theory",
    ),
    *(
        "inputs",
        "analyses",
        "experiments",
        "api",
        "adapters",
        "study",
        "stats",
        "paper",
        "plots",
        "report",
        "launch",
        "cli",
    ),
]


def imports():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_each_layer_imports_only_those_below_it():
    assert {layer_of(path) for path in PACKAGE.rglob("*.py")} == {*ORDER, "__init__"}
    upwards = {
        (str(path.relative_to(PACKAGE)), name)
        for path, name in imports()
        if name.startswith("dimflow.") and name != "dimflow.__version__"
        if ORDER.index(name.split(".")[1]) > ORDER.index(layer_of(path))
    }
    assert upwards == set()


def test_who_may_use_what():
    def users(pattern):
        return {layer_of(path) for path, name in imports() if re.match(pattern, name)}

    assert users("llvmlite|numba") == {"kernels"}
    assert users(r"dimflow\.kernels\.(lanes|panels)") == {"kernels", "search", "estimators"}
    assert users("snakemake") == {"cli", "launch"}
    assert users("matplotlib|seaborn") == {"plots", "study"}, "the study only checks colours"
    assert users(r"dimflow\.launch") == {"cli"}
    assert "plots" not in users(r"scipy\.stats|statsmodels|dimflow\.stats\.paired")
    assert "study" not in users(r"dimflow\.kinds\.\w+\.(read|find)\b")
