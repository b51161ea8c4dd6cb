"""Which workers a machine gets: one for each core, or one for each GPU."""

import ctypes
import os

from bioextract.errors import UsageError

VISIBLE = "CUDA_VISIBLE_DEVICES"


def worker_environments(device: str, jobs: int | None) -> list[dict[str, str]]:
    """For each worker, its own variables. A worker on a GPU sees that one alone."""
    gpus = [] if device == "cpu" else _visible_gpus()
    if device.startswith("cuda:"):
        index = int(device.removeprefix("cuda:"))
        gpus = gpus[index : index + 1]
    if gpus:
        return [{VISIBLE: gpu} for gpu in gpus[:jobs]]
    if device.startswith("cuda"):
        raise UsageError(f"there is no device {device}, or this torch lacks CUDA; use --device cpu")
    from joblib import cpu_count

    return [{}] * (jobs or cpu_count())


def _visible_gpus() -> list[str]:
    """By the names that CUDA_VISIBLE_DEVICES has for them, as a scheduler may have set it."""
    count = _count_gpus()
    names = os.environ[VISIBLE].split(",") if VISIBLE in os.environ else map(str, range(count))
    return [name.strip() for name in names][:count]


def _count_gpus() -> int:
    """Without a driver, torch is not needed."""
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return 0
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0
