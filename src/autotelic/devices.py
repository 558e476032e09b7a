"""Choosing between the CPU and CUDA."""

import ctypes
from functools import cache
from typing import Literal

from autotelic.errors import InputError

Device = Literal["auto", "cpu", "cuda"]


@cache
def cuda_available() -> bool:
    """Whether torch can use a GPU. With no driver, this answers without importing torch."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()


def resolve(device: Device) -> Literal["cpu", "cuda"]:
    """Turn `auto` into a device that this process has."""
    if device == "cpu" or (device == "auto" and not cuda_available()):
        return "cpu"
    if device not in ("auto", "cuda"):
        raise InputError(f"device must be one of auto, cpu, cuda, not {device!r}")
    if not cuda_available():
        raise InputError("device=cuda, but torch finds no CUDA GPU here; use device=auto")
    return "cuda"
