import re
import shlex
import sys
import time
from functools import cache
from pathlib import Path

from snakemake.common.configfile import load_configfile

from dimflow.analyses.catalog import ANALYSES, EXPERIMENTS, OWN_RULES
from dimflow.core.bundle import PACKAGE, workflow_root
from dimflow.core.errors import InputError
from dimflow.core.garbage import collect_rarely
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.launch import warm_start
from dimflow.study.checksums import SCRATCH
from dimflow.study.config import refuse_misread_keys
from dimflow.study.jobs import Study
from dimflow.study.resources import LARGE_SECONDS, Demands
from dimflow.study.stale import remove_spoilt, remove_stale_summaries
from dimflow.study.summary import Summary

collect_rarely()
STARTED = time.time() - 2
SCRIPTS = workflow_root() / "scripts"
ENVIRONMENT = str(workflow_root() / "envs" / "environment.yaml")
DEPLOYMENT = [str(method).lower() for method in workflow.deployment_settings.deployment_method]

# `configfile:` would merge the demo's datasets into a user's study.
if not workflow.overwrite_configfiles and "datasets" not in config:
    config = load_configfile(workflow_root() / "config" / "config.yaml") | config


def or_exit(make, *arguments):
    try:
        return make(*arguments)
    except InputError as error:
        print(f"dimflow: {error}", file=sys.stderr)
        sys.exit(1)


for path in workflow.overwrite_configfiles or []:
    or_exit(refuse_misread_keys, path)
STUDY = or_exit(Study, config)
SUMMARY, VIEWS = Summary(STUDY), STUDY.views


pathvars:
    results=f"results/{STUDY.config.study}",
    logs=f"results/{STUDY.config.study}/logs",


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    dataset=one_of(VIEWS),
    representation=one_of(["raw", *STUDY.config.models]),
    item=r"[\w-]+",
    estimator=one_of(ESTIMATORS),
    k=r"[1-9]\d*|none",
    analysis=one_of(name for name in ANALYSES if name not in OWN_RULES),
    experiment=one_of(EXPERIMENTS),


@cache
def remembered(work, **wildcards):
    return work(**wildcards)


def settings(work):
    return lambda wildcards: remembered(work, **wildcards).settings


def fingerprint(work):
    """A hash of the job's settings, its code and its input files, none of which Snakemake would see in full."""
    return lambda wildcards: remembered(work, **wildcards).fingerprint


def untracked(pattern):
    """Snakemake does not compare a param that takes `input`, so a change of place or hardware reruns nothing."""
    return lambda wildcards, input: pattern(wildcards) if callable(pattern) else pattern


def python(script):
    start = [sys.executable, "-P"]
    if any("conda" in method for method in DEPLOYMENT):
        # The environment holds the libraries; dimflow itself comes from where Snakemake found it.
        start = ["python", "-P", PACKAGE / "launch" / "with_package.py", PACKAGE]
    return untracked(shlex.join(map(str, [*start, SCRIPTS / script])))


def cache_of(rule):
    """Partial results, from which an interrupted job resumes."""
    return untracked(lambda wildcards: SCRATCH.joinpath(STUDY.config.study, rule, *wildcards))


DATA, DEVICE = untracked(STUDY.config.data_dir), untracked(STUDY.config.device)
PLACE = untracked(lambda wildcards: VIEWS[wildcards.dataset].place(wildcards.get("item", "all")))
DEMANDS = Demands(
    STUDY, f"results/{STUDY.config.study}/points/{{dataset}}/{{representation}}/{{item}}/points.npy"
)


def cost(rule, wildcards):
    return DEMANDS.cost(rule, dict(wildcards.items()))


def threads_for(rule):
    return lambda wildcards: DEMANDS.threads(rule, dict(wildcards.items()))


def batch(name, rule):
    """On a cluster, small jobs share a submission."""
    return lambda wildcards: name if cost(rule, wildcards).seconds < LARGE_SECONDS else None


def demands(rule):
    """At least a minute and 600 MB. Each retry gets twice as much."""
    return {
        "mem_mb": lambda wildcards, attempt: int(600 + cost(rule, wildcards).megabytes) << attempt - 1,
        "runtime": lambda wildcards, threads, attempt: int(
            1.5 + cost(rule, wildcards).seconds / threads**0.8 / 60
        )
        << attempt - 1,
        "gpu": lambda wildcards: int(DEMANDS.on_gpu(rule, dict(wildcards.items()))) or None,
        "slurm_partition": lambda wildcards: DEMANDS.partition(rule, dict(wildcards.items())),
        "slurm_account": lambda wildcards: STUDY.config.cluster.account,
    }
