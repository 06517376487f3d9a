"""Arithmetic mod q at generation time, and the bounds that the kernels promise each other."""

from kernels.core import Core

Q = 2**23 - 2**13 + 1
N = 256
WORD = 2**32
Q_INVERSE = pow(Q, -1, WORD)
ROOT = 1753  # FIPS 204's 512th root of unity
INVERSE_SCALE = WORD * pow(N, -1, Q)  # also cancels the 2^-32 of a product

HALF_Q = Q // 2
NTT_INPUT_BOUND = 2**19
INVERSE_BOUND = HALF_Q + 2**19


def ntt_bound(core: Core) -> int:
    """Each layer adds a centred product. Only the M3, short of precision, needs that undone."""
    return NTT_INPUT_BOUND + 8 * HALF_Q if core is Core.M4 else HALF_Q + 2**8


def reduced_bound(core: Core) -> int:
    return HALF_Q + 2**17 if core is Core.M4 else 2**22


def product_bound(core: Core) -> int:
    """Montgomery's reduction leaves q/2, and a 2^32nd of what it is given."""
    return HALF_Q + 2**20 if core is Core.M4 else 2**22


def centred(value: int) -> int:
    return (value + HALF_Q) % Q - HALF_Q


def zeta(index: int) -> int:
    """Entry `index` of the standard's table of twiddle factors."""
    return pow(ROOT, int(f"{index:08b}"[::-1], 2), Q)


def montgomery_form(value: int) -> int:
    return centred(value * WORD)
