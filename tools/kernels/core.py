"""The processors that we generate for."""

from enum import Enum


class Core(Enum):
    M3 = "m3"
    M4 = "m4"
    NATIVE = "native"  # the build machine, which gets only constants
