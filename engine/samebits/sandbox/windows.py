"""Ending a worker with its caller on Windows, by a job object.

Windows kills the processes of such a job when its last handle closes, as it does when the caller
dies. That reaches a worker that holds the GIL for ever, and the programs that a worker has started.
"""

import ctypes
import struct
import sys
from contextlib import ExitStack

_EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000
_LIMITS = struct.pack("16xI124x", _KILL_ON_CLOSE)
"""A 64-bit JOBOBJECT_EXTENDED_LIMIT_INFORMATION, in which only LimitFlags is set."""
_SET_QUOTA_AND_TERMINATE = 0x0101


def kill_on_close(process_id: int, stack: ExitStack) -> None:
    """Have a process and its descendants killed when `stack` closes, or when this process dies."""
    if sys.platform == "win32":
        kernel, handle = ctypes.WinDLL("kernel32", use_last_error=True), ctypes.c_void_p
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = handle
        job = handle(kernel.CreateJobObjectW(None, None))
        stack.callback(kernel.CloseHandle, job)
        if not kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, _LIMITS, len(_LIMITS)):
            raise ctypes.WinError(ctypes.get_last_error())
        process = handle(kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, process_id))
        kernel.AssignProcessToJobObject(job, process)  # which fails if it has ended already
        kernel.CloseHandle(process)
