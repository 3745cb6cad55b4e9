import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from running import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs start warm on Linux only")
JOB = """
import json, os, sys, time
was_loaded = "colorsys" in sys.modules
import colorsys, numpy, threadpoolctl
threads = {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
facts = {"pid": os.getpid(), "parent": os.getppid(), "was_loaded": was_loaded, "threads": list(threads)}
facts |= {"seen": [sys.argv[1:], os.getcwd(), os.environ.get("MARK"), hasattr(numpy, "touched")]}
numpy.touched = True
print(json.dumps(facts), flush=True)
if "wait" in sys.argv:
    time.sleep(60)
if "fail" in sys.argv:
    sys.exit(3)
"""


@pytest.fixture
def start(tmp_path):
    """Starts a job as the workflow does, under a process that stands for Snakemake."""
    (tmp_path / "job.py").write_text(JOB)
    code = f"from dimflow.launch import warm_start as w; w.use({str(tmp_path)!r}); import json, os"
    code += "; print(json.dumps(dict(os.environ)), flush=True); input()"
    pipes = {"stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, **pipes) as owner:
        environment = json.loads(owner.stdout.readline())
        address = environment["DIMFLOW_WARM"].partition("\n")[0]
        assert Path(address).parent.stat().st_mode & 0o077 == 0

        @contextmanager
        def job(*arguments, script=tmp_path / "job.py", **variables):
            command = [sys.executable, "-P", script, *arguments]
            options = {"cwd": tmp_path, "env": environment | variables, "stderr": subprocess.PIPE}
            with subprocess.Popen(command, **options, **pipes) as process:
                process.facts = json.loads(process.stdout.readline())
                yield process

        yield job
        owner.communicate("\n", timeout=60)
    assert not Path(address).parent.exists()


def has_ended(pid):
    for _ in range(500):
        status = Path(f"/proc/{pid}/stat")
        if not status.exists() or ") Z" in status.read_text():
            return True
        time.sleep(0.01)
    return False


def test_jobs_share_imports_and_nothing_else(start, tmp_path):
    with start("it's $(x)", MARK="first", OMP_NUM_THREADS="2", OPENBLAS_NUM_THREADS="2") as first:
        assert first.facts["seen"] == [["it's $(x)"], str(tmp_path), "first", False]
    with start("fail", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1") as second:
        assert second.facts["seen"] == [["fail"], str(tmp_path), None, False]
    assert (first.returncode, second.returncode) == (0, 3)
    assert (first.facts["was_loaded"], second.facts["was_loaded"]) == (False, True)
    assert (first.facts["threads"], second.facts["threads"]) == ([2], [1])


def test_a_job_and_the_process_that_was_started_for_it_end_together(start):
    with start("wait") as job:
        job.kill()
        assert has_ended(job.facts["pid"])
    with start("wait") as job:
        os.kill(job.facts["pid"], signal.SIGKILL)
    assert job.returncode == -signal.SIGKILL


def test_jobs_go_on_once_the_warm_process_is_killed(start):
    with start() as warm:
        pass
    os.kill(warm.facts["parent"], signal.SIGKILL)
    assert has_ended(warm.facts["parent"])
    with start() as cold:
        assert cold.facts["pid"] == cold.pid
    assert cold.returncode == 0


def test_other_programs_start_as_usual(start):
    with start(script="./job.py") as other:
        assert other.facts["pid"] == other.pid
        assert other.stderr.read() == ""


def test_one_switch_turns_it_off_and_a_dry_run_does_not_start_it(study):
    (study.folder / "spy").mkdir()
    (study.folder / "spy/sitecustomize.py").write_text(
        "import sys; print(sys.orig_argv, file=open('started', 'a'))"
    )
    study.environment = {"PYTHONPATH": f"{study.folder / 'spy'}:{ROOT / 'src'}"}
    study.config["datasets"] = {"d": {"kind": "synthetic", "source": "cube", "dimension": 3}}
    study.estimate("--dry-run")
    study.estimate("--config", "warm_start=false")
    cold, started = study.table(), study.folder / "started"
    assert "warm_process" not in started.read_text()
    started.unlink()
    assert study.estimate() == set()
    study.estimate("--forceall")
    assert "warm_process" in started.read_text()
    assert "neighbors.py" not in started.read_text()
    assert study.table().equals(cold)
