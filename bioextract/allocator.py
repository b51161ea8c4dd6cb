"""Telling glibc to keep the memory that tensors free, which saves a page fault on each new one."""

import ctypes
import platform

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3  # mallopt's parameters
_MEBIBYTE = 1 << 20


def keep_freed_memory() -> None:
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_TRIM_THRESHOLD, 512 * _MEBIBYTE)
        mallopt(_TOP_PAD, 32 * _MEBIBYTE)
        mallopt(_MMAP_THRESHOLD, 32 * _MEBIBYTE)  # the most that glibc accepts
