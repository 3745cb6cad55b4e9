"""A Snakemake logger plugin that shows progress by stage, and then the findings or the one sentence of a failure."""

import logging
import re
import sys
from pathlib import Path

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

STAGES = {
    "Downloading": ("download", "download_model"),
    "Reading": (
        "simulate",
        "preprocess",
        "read_images",
        "read_images_of_item",
        "pixels",
        "timescale",
        "plan",
    ),
    "Running models": ("embed", "layers"),
    "Finding neighbours": ("neighbors", "index"),
    "Estimating": ("estimate",),
    "Analysing": ("analyze", "compare", "experiment"),
    "Summarising": ("collect", "stats", "plots", "report"),
}
STAGE_OF = {rule: stage for stage, rules in STAGES.items() for rule in rules}
MOST_FAILURES = 5
# Snakemake's own account of a failure, which the job's log gives better.
GENERIC = re.compile(
    r"Exiting because|At least one job did not|CalledProcessError|RuleException|Error in (rule|group)"
)


def last_words(log: Path) -> str:
    lines = (
        [
            line
            for line in log.read_text("utf-8", "replace").splitlines()
            if line and not line.startswith("spoilt: ")
        ]
        if log.is_file()
        else []
    )
    if any(line.startswith("Traceback") for line in lines):
        return f"unexpected failure: {lines[-1]}. See {log}"
    return (
        lines[-1]
        if lines and lines[-1].endswith(".")
        else f"a job was stopped, perhaps for lack of memory or time. See {log}"
    )


class LogHandler(LogHandlerBase):
    writes_to_stream, writes_to_file, has_filter, has_formatter, needs_rulegraph = (
        True,
        False,
        True,
        True,
        False,
    )

    def __post_init__(self) -> None:
        self.live, self.stage, self.seen = sys.stderr.isatty(), "Starting", set[str]()
        self.failures: list[str] = []

    def say(self, text: str, passing: bool = False) -> None:
        """On a terminal, a passing line is written over."""
        print("\r\033[K" * self.live + text, end="" if passing else "\n", file=sys.stderr, flush=True)

    def emit(self, record: logging.LogRecord) -> None:
        facts, text = vars(record), record.getMessage()
        if (event := facts.get("event")) == LogEvent.JOB_INFO:
            self.stage = STAGE_OF.get(facts["rule_name"], self.stage)
            if not self.live and self.stage not in {*self.seen, "Starting"}:
                self.seen.add(self.stage)
                self.say(f"{self.stage} ...")
        elif event == LogEvent.PROGRESS and self.live:
            self.say(f"{self.stage}: {facts['done']:,} of {facts['total']:,} jobs done", passing=True)
        elif event in (LogEvent.JOB_ERROR, LogEvent.GROUP_ERROR):
            jobs = facts.get("job_error_info") or [facts]
            said = [last_words(Path(log)) for job in jobs for log in (job.get("log") or ())[:1]]
            # Of a batch, the jobs that never started have nothing to say.
            self.failures += [one for one in said if not one.startswith("a job was")] or said[:1] or [text]
        elif findings := facts.get("findings"):
            self.say(f"\n{Path(findings).read_text('utf-8')}\n{text}")
        elif record.levelno >= logging.ERROR:
            self.failures += [text.strip()] * (not GENERIC.search(text))
        elif text.startswith(("Nothing to be done", "Unlock", "Terminating", "Will exit")):
            self.say(text)

    def close(self) -> None:
        failures, self.failures = list(dict.fromkeys(self.failures)), []
        if len(failures) > MOST_FAILURES:
            self.say(f"{len(failures) - MOST_FAILURES} more failures are in the logs.")
        for failure in failures[:MOST_FAILURES]:
            self.say(f"dimflow: {failure}")
        if self.live:
            self.say("", passing=True)
        super().close()
