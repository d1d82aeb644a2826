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
"""C libraries and Python itself read these unheard, and they may change a result."""
OF_THE_MACHINE = re.compile(r"\w+_NUM_THREADS|CUDA_VISIBLE_DEVICES|TMPDIR|TEMP|TMP")
"""Schedulers set these for each job, and no result may depend on them."""
_PASSED_ON = re.compile(
    r"PATH|HOME|USER|LOGNAME|GLIBC_TUNABLES|OPENBLAS_CORETYPE|SAMEBITS_(MEMORY|TIMEOUT)"
    r"|(NUMBA|NPY|XDG|QEMU|WINE)_?\w+"
    r"|PYTHON(HOME|USERBASE|NOUSERSITE|IOENCODING|DONTWRITEBYTECODE|PYCACHEPREFIX)"
    r"|SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT|USER(PROFILE|NAME)|(LOCAL)?APPDATA|PROCESSOR_\w+"
)


def at_start() -> dict[str, str]:
    """Those that a worker's interpreter starts with."""
    passed = {
        name: value
        for name, value in os.environ.items()
        if name in ALWAYS_TRACED or _PASSED_ON.fullmatch(name) or OF_THE_MACHINE.fullmatch(name)
    }
    # Not sys.path, to which Snakemake and `python -m` add folders that other commands lack.
    search = [*filter(None, passed.get("PYTHONPATH", "").split(os.pathsep))]
    if installation.PACKAGE.parent.name not in SITE_FOLDERS:
        search.append(str(installation.PACKAGE.parent))
    return passed | {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, search)),
        "PYTHONHASHSEED": "0",
        # matplotlib may be loaded before reads are traced, so it gets none of the user's settings.
        "MPLCONFIGDIR": str(installation.cache_folder("matplotlib")),
    }
