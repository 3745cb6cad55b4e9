# Set your account and partitions under `cluster` in the study's config; see docs/cluster.md.
executor: slurm
jobs: 100
retries: 2
latency-wait: 60
keep-going: true
# When one member of a batch fails, the others keep what they finished. An unfinished job has no record yet.
keep-incomplete: true

# Without accounting, sacct would wait for ever; and squeue forgets a finished job after MinJobAge seconds.
__use_yte__: true
__definitions__: [import subprocess]
slurm-status-command: '?"squeue" if subprocess.getstatusoutput("timeout 20 sacct --noheader --starttime now")[0] else "sacct"'
slurm-init-seconds-before-status-checks: 10
# Tidying them away also removes the log folders of jobs that are still queued, which then fail to start.
slurm-keep-successful-logs: true

# No job gets more cores than this, which fits any node; raise it with --cores. The members of a group
# take turns within it, which adds up their times rather than their memory.
cores: 2
local-cores: 2

# A submission costs seconds, and many jobs take less, so the rules put those in groups of these names.
group-components:
  read: 32
  search: 40
  estimate: 30
  analyze: 8
