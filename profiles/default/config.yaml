scheduler: greedy
rerun-incomplete: true

# This file overrules any other profile, so it says how to run locally only where none is named.
__use_yte__: true
__definitions__:
  - import os, re, sys
  - 'alone = not re.search(r" (--profile[ =](?!\S*default)|--jobs|-j|--executor|-e )", " ".join(sys.argv))'
?if alone and "SNAKEMAKE_PROFILE" not in os.environ:
  cores: all
