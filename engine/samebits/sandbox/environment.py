"""The environment variables that users' code gets without declaring them."""

import os
import re

from samebits.base import installation
from samebits.sandbox.permissions import SITE_FOLDERS

ALWAYS_TRACED = (
    *("TZ", "LANG", "LC_ALL", "LC_CTYPE", "LC_NUMERIC", "LC_COLLATE", "LC_TIME"),
    *("LD_LIBRARY_PATH", "LD_PRELOAD", "DYLD_LIBRARY_PATH"),
    *("PYTHONOPTIMIZE", "PYTHONPATH", "PYTHONUTF8"),
)
"""Variables that may change a result, and that C code reads without passing through our hooks."""
MACHINE_SPECIFIC = re.compile(r"\w+_NUM_THREADS|CUDA_VISIBLE_DEVICES|TMPDIR|TEMP|TMP")
"""Variables that schedulers set for each job. No result may depend on them."""
_INHERITED = re.compile(
    r"PATH|HOME|USER|LOGNAME|GLIBC_TUNABLES|OPENBLAS_CORETYPE|SAMEBITS_(MEMORY|TIMEOUT|CHECKED)"
    r"|(NUMBA|NPY|XDG|QEMU|WINE)_?\w+"
    r"|PYTHON(HOME|USERBASE|NOUSERSITE|IOENCODING|DONTWRITEBYTECODE|PYCACHEPREFIX)"
    r"|SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT|USER(PROFILE|NAME)|(LOCAL)?APPDATA|PROCESSOR_\w+"
)
"""Other variables that Python, its libraries or the system need in order to work."""


def initial_variables() -> dict[str, str]:
    """Return the environment with which the interpreter of a sandboxed worker starts."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in ALWAYS_TRACED or _INHERITED.fullmatch(name) or MACHINE_SPECIFIC.fullmatch(name)
    }
    # Not sys.path, to which Snakemake and `python -m` add folders that other commands lack.
    python_path = [*filter(None, inherited.get("PYTHONPATH", "").split(os.pathsep))]
    if installation.PACKAGE.parent.name not in SITE_FOLDERS:
        python_path.append(str(installation.PACKAGE.parent))
    return inherited | {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, python_path)),
        "PYTHONHASHSEED": "0",
        # matplotlib may be loaded before reads are traced, so it gets none of the user's settings.
        "MPLCONFIGDIR": str(installation.cache_folder("matplotlib")),
    }
