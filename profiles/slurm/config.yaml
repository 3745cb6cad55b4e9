# Set your account and partitions under `cluster` in the study's config; see docs/cluster.md.
executor: slurm
jobs: 100
retries: 2
latency-wait: 60
keep-going: true

# Without accounting, the plugin's default (sacct) would wait for ever.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10

# No job gets more cores than this. The members of a group that need more take turns, which adds up their
# times rather than their memory and GPUs.
cores: 4
local-cores: 4

# A submission costs seconds, and many jobs take less, so those go in batches.
groups:
  simulate: read
  preprocess: read
  timescale: read
  neighbors: search
  estimate: estimate
  collect: summarize
  stats: summarize
  plots: summarize
  report: summarize
group-components:
  read: 32
  search: 40
  estimate: 30
