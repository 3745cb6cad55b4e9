import re
import shlex
import sys
from pathlib import Path

from snakemake.common.configfile import load_configfile
from snakemake.settings.types import DeploymentMethod
from snakemake.utils import available_cpu_count

from dimflow import warm_start
from dimflow.bundle import workflow_root
from dimflow.errors import InputError
from dimflow.estimators.catalog import ESTIMATORS
from dimflow.garbage import collect_rarely
from dimflow.study.analyses import ANALYSES, EXPERIMENTS
from dimflow.study.checksums import save_checksums
from dimflow.study.config import refuse_misread_keys
from dimflow.study.fingerprints import PACKAGE
from dimflow.study.jobs import Jobs
from dimflow.study.resources import Demands
from dimflow.study.summary import Summary

collect_rarely()
ROOT = workflow_root()
ENVIRONMENT = str(ROOT / "envs" / "environment.yaml")

# `configfile:` would merge the demo's datasets into a user's study.
if not workflow.overwrite_configfiles and "datasets" not in config:
    config = load_configfile(ROOT / "config" / "config.yaml") | config

# Set in the default profile, this would overrule the cluster's.
if workflow.resource_settings.cores is None:
    workflow.resource_settings.cores = workflow.global_resources["_cores"] = available_cpu_count()

try:
    for path in workflow.overwrite_configfiles or []:
        refuse_misread_keys(path)
    JOBS = Jobs(config, ROOT / "scripts")
    SUMMARY = Summary(JOBS)
    # Naming it reads every input that has changed.
    MARKER = SUMMARY.marker
except InputError as error:
    print(f"dimflow: {error}", file=sys.stderr)
    sys.exit(1)
save_checksums()
DEMANDS = Demands(JOBS)


def literal(text):
    return shlex.quote(str(text)).replace("{", "{{").replace("}", "}}")


PYTHON = f"{literal(sys.executable)} -P"
# Once onstart has made a warm process, a bare Python hands each job to that.
STAND_IN = (
    f'${{{{{warm_start.VARIABLE}:+-S {literal(JOBS.scripts / "stand_in.py")} "${warm_start.VARIABLE}"}}}}'
)
if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    # The environment holds the libraries; dimflow itself comes from where Snakemake found it.
    PYTHON = f"python -P {literal(JOBS.scripts / 'with_package.py')} {literal(PACKAGE)}"

# Places and hardware stay out of the rules, so that a change of either reruns nothing.
shell.prefix(
    "set -euo pipefail; "
    f"export DIMFLOW_DATA={literal(JOBS.config.data_dir)} DIMFLOW_DEVICE={JOBS.config.device}; "
    f'stage() ( exec {PYTHON} {STAND_IN} {literal(JOBS.scripts)}/"$1".py "${{{{@:2}}}}" ); '
)
STAGE = "stage {params.script} {params.settings:q} {output.main:q} {log:q} {threads}"


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def outputs(rule):
    """The rule's main output, then the arrays beside it."""
    names = ("dataset", "representation", "item", "estimator", "k", "analysis", "experiment", "user")
    main, *arrays = JOBS.outputs(rule, **{name: f"{{{name}}}" for name in names})
    return {"main": main} | {Path(array).stem: array for array in arrays}


def log_of(rule, *wildcards):
    path = Path(JOBS.results, "logs", rule, *(f"{{{name}}}" for name in wildcards))
    return f"{path}.log"


def task(rule, wildcards):
    if JOBS.waits_for_plan(rule, wildcards):
        checkpoints.plan.get(dataset=wildcards.dataset)
    if hasattr(SUMMARY, rule):
        return getattr(SUMMARY, rule)()
    return JOBS.task(rule, **wildcards)


def inputs(rule):
    def files(wildcards):
        found = task(rule, wildcards)
        return found.inputs + found.receipts

    return files


def params(rule):
    return {
        "script": lambda wildcards: task(rule, wildcards).script,
        "settings": lambda wildcards: task(rule, wildcards).settings,
    }


def stored_files(dataset):
    """A time series' searches are named only once its plan is made, which keeps the first graph small."""

    def files(wildcards):
        if dataset and JOBS.views[dataset].temporal:
            checkpoints.plan.get(dataset=dataset)
        return SUMMARY.stored_files[dataset]

    return files


def batch(name):
    """On a cluster, small jobs share a submission."""
    return lambda wildcards: None if DEMANDS.is_large(wildcards.dataset) else name


def resources(rule):
    """Each retry gets twice as much."""
    return DEMANDS.placement(rule) | {
        "mem_mb": lambda wildcards, attempt: DEMANDS.memory_mb(rule, dict(wildcards.items()), attempt),
        "runtime": lambda wildcards, attempt: DEMANDS.minutes(rule, dict(wildcards.items()), attempt),
    }


def search_threads(wildcards):
    """A cohort's searches run side by side instead."""
    return 1 if len(JOBS.views[wildcards.dataset].items) > 1 else 8


def estimate_threads(wildcards):
    """Only TLE is heavy enough to use several, and then only where there is much to do."""
    return 4 if wildcards.estimator == "tle" and DEMANDS.is_large(wildcards.dataset) else 1


def analysis_threads(wildcards):
    """Hidalgo runs its chains side by side, and a large cohort is one long job."""
    return 4 if wildcards.analysis == "hidalgo" or DEMANDS.is_large(wildcards.dataset) else 1


def speed_up_local_run():
    if not workflow.local_exec:
        return
    # Jobs in another environment cannot share Snakemake's libraries.
    if not workflow.deployment_settings.deployment_method:
        warm_start.use()
    # The default limit on submissions is meant for clusters, and its timer delays the exit by a second.
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and limit.max_jobs >= 100 * limit.timespan:
        workflow.scheduler.job_rate_limiter = None


def announce_notes():
    for note in JOBS.notes:
        print(f"dimflow: {note}", file=sys.stderr)


def announce_report():
    if Path(SUMMARY.report_page).exists():
        print(f"The report is at {SUMMARY.report_page}", file=sys.stderr)


wildcard_constraints:
    dataset=one_of(JOBS.views),
    representation=one_of(["raw", *JOBS.config.models]),
    item=r"[\w-]+",
    estimator=one_of(ESTIMATORS),
    k=r"[1-9]\d*|none",
    analysis=one_of(name for name in ANALYSES if name != "layers"),
    experiment=one_of(EXPERIMENTS),
    user="embed|layers",
