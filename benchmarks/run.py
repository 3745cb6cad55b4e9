"""Run the benchmarks, and write their tables into docs/.

    python benchmarks/run.py              every section that this machine can run
    python benchmarks/run.py sweep hull   only those

A section fails if the answers that it compares disagree.
"""

import re
import shutil
import sys
from importlib import import_module

from timing import ROOT, machine, markdown

# Each section's module, and the packages whose versions its table names.
SECTIONS = {
    "neighbors": ("engine", "numpy", "numba", "faiss-cpu", "scikit-learn", "scipy"),
    "sweep": ("engine", "faiss-cpu", "torchid", "scikit-dimension"),
    "limits": ("engine",),
    "embedding": ("models", "torch", "transformers"),
    "texts": ("models", "torch", "transformers"),
    "controls": ("controls",),
    "estimators": ("controls", "scikit-dimension"),
    "comparing": ("controls",),
    "interfaces": ("interfaces",),
    "commands": ("workflow", "snakemake"),
    "large_cohort": ("workflow", "snakemake"),
    "hull": ("features", "scipy"),
    "hidalgo": ("features",),
    "memory": ("features",),
    "growth": ("features",),
    "coverage": ("validity",),
    "queries": ("validity",),
    "accuracy": ("truth",),
    "dimension": ("truth",),
    "nuisances": ("nuisances",),
    "screening": ("validity",),
    "gpu_engine": ("gpu", "torch", "torchid"),
    "gpu_embedding": ("models", "torch", "transformers"),
}


def run(section: str) -> None:
    module, *packages = SECTIONS[section]
    text = markdown(getattr(import_module(module), section)())
    if section not in ("accuracy", "coverage", "queries", "nuisances", "screening"):
        card = f"{import_module('torch').cuda.get_device_name()}; " if section.startswith("gpu") else ""
        text += f"\n\n{card}{machine(*packages)}."
    print(f"\n{section}\n\n{text}", flush=True)
    marks = f"<!-- {section} -->", f"<!-- /{section} -->"
    for page in (ROOT / "docs").glob("*.md"):
        if marks[0] in (old := page.read_text()):
            page.write_text(
                re.sub("(?s)" + ".*".join(marks), lambda _: f"{marks[0]}\n{text}\n{marks[1]}", old)
            )


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - SECTIONS.keys():
        sys.exit(f"Unknown section {min(unknown)}. Choose from: {', '.join(SECTIONS)}.")
    usual = [name for name in SECTIONS if shutil.which("nvidia-smi") or not name.startswith("gpu")]
    for name in sys.argv[1:] or usual:
        run(name)
