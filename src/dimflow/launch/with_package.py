"""Run a script with dimflow loaded from the given folder: PACKAGE SCRIPT ARGUMENTS...

Putting the folder's parent on the path would do, but for an installed wheel that parent holds another environment's
libraries.
"""

import runpy
import sys
from importlib.util import module_from_spec, spec_from_file_location

package, *sys.argv = sys.argv[1:]
spec = spec_from_file_location("dimflow", f"{package}/__init__.py", submodule_search_locations=[package])
assert spec is not None
assert spec.loader is not None
sys.modules["dimflow"] = module_from_spec(spec)
spec.loader.exec_module(sys.modules["dimflow"])
runpy.run_path(sys.argv[0], run_name="__main__")
