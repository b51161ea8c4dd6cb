"""What glibc and torch's kernel library do with memory that is no longer in use."""

import ctypes
import platform

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3  # mallopt's parameters
_MEBIBYTE = 1 << 20

# oneDNN keeps a kernel for each shape of batch that it meets, and by default so many that a
# long run grows by hundreds of megabytes. It reads these variables when torch is imported.
FEW_CACHED_KERNELS = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "16", "LRU_CACHE_CAPACITY": "16"}


def keep_freed_memory() -> None:
    """It saves a page fault on each new tensor."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_TRIM_THRESHOLD, 512 * _MEBIBYTE)
        mallopt(_TOP_PAD, 32 * _MEBIBYTE)
        mallopt(_MMAP_THRESHOLD, 32 * _MEBIBYTE)  # the most that glibc accepts
