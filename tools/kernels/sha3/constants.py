"""The constants of Keccak-f[1600], computed as FIPS 202 defines them."""

from kernels.core import Core
from kernels.header import c_header

ROUNDS = 24


def pi(x: int, y: int) -> tuple[int, int]:
    """Where pi moves lane (x, y) (Algorithm 3)."""
    return y, (2 * x + 3 * y) % 5


def _rho_offsets() -> dict[tuple[int, int], int]:
    """Algorithm 2."""
    offsets = {(0, 0): 0}
    lane = (1, 0)
    for t in range(24):
        offsets[lane] = (t + 1) * (t + 2) // 2 % 64
        lane = pi(*lane)
    return offsets


def _round_constants() -> list[int]:
    """Algorithms 5 and 6."""
    constants = [0] * ROUNDS
    register = 1
    for index in range(ROUNDS):
        for j in range(7):
            constants[index] |= (register & 1) << (2**j - 1)
            register = (register << 1) ^ (0x171 if register & 0x80 else 0)
    return constants


RHO_OFFSETS = _rho_offsets()
ROUND_CONSTANTS = _round_constants()


def generate(core: Core) -> str:
    lanes = [(x, y) for y in range(5) for x in range(5)]
    return c_header(
        "sha3",
        {
            "KECCAK_ROUND_CONSTANTS": ROUND_CONSTANTS,
            "KECCAK_RHO_OFFSETS": [RHO_OFFSETS[lane] for lane in lanes],
            "KECCAK_PI_TARGETS": [lanes.index(pi(*lane)) for lane in lanes],
        },
    )
