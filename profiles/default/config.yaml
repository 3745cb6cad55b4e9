scheduler: greedy
# Snakemake looks at the files of every job that is ready, each time that one ends.
scheduler-subsample: 100
rerun-incomplete: true

# This file overrules any other profile, so it says how to run locally only where none is named.
__use_yte__: true
__definitions__:
  - import os, re, sys
  - 'alone = not re.search(r" (--profile[ =](?!\S*default)|--jobs|-j|--executor|-e )", " ".join(sys.argv))'
?if alone and "SNAKEMAKE_PROFILE" not in os.environ:
  cores: all
