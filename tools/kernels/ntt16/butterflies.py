"""Several layers of Cooley-Tukey butterflies on values held in registers.

Both directions of the transform use them. The first layer pairs values half the list apart, and
twiddles are numbered as a heap: 1 for the first layer, then 2 and 3, then 4 to 7.
"""

from collections.abc import Callable, Sequence

from kernels.arm import Value
from kernels.loops import Cursor
from kernels.ntt16.modulus import Modulus
from kernels.ntt16.plantard import Lane, Plantard


def radix_4_fractions(modulus: Modulus, w1: int, w2: int, w3: int) -> list[int]:
    return [modulus.fraction(factor) for factor in (w2, w2 * w1, w3, -w3 * w1, w1)]


def radix_4(
    p: Plantard, f: Cursor, offsets: Sequence[int], bound: int, fractions: Sequence[Value]
) -> int:
    """Two layers in place. Returns the new bound.

    The second layer multiplies b + w1 d and b - w1 d. With its twiddles multiplied out, the two
    products with d need no reduction of their own.
    """
    w2, w2_w1, w3, minus_w3_w1, w1 = fractions
    b, d = (p.load(f, offset, bound) for offset in offsets[1::2])
    odd = p.combine((b, w2), (d, w2_w1)), p.combine((b, w3), (d, minus_w3_w1))
    c, a = (p.load(f, offset, bound) for offset in offsets[2::-2])
    even = p.butterfly(a, p.combine((c, w1)))
    results = [*p.butterfly(even[0], odd[0]), *p.butterfly(even[1], odd[1])]
    for offset, result in zip(offsets, results, strict=True):
        p.store(f, offset, result)
    return max(result.bound for result in results)


def radix_8(
    p: Plantard,
    f: Cursor,
    offsets: Sequence[int],
    bound: int,
    twiddle: Callable[[int], Value | None],
) -> int:
    """Three layers in place. A twiddle of None is 1. Returns the new bound."""
    x: dict[int, Lane] = {}
    for index in range(1, 8):
        distance = 8 >> index.bit_length()
        start = 2 * distance * index - 8
        fraction = twiddle(index)
        for low in range(start, start + distance):
            high = low + distance
            if index == 1:
                x |= {i: p.load(f, offsets[i], bound) for i in (high, low)}
            product = p.combine((x[high], fraction)) if fraction else x[high]
            x[low], x[high] = p.butterfly(x[low], product)
    for i, offset in enumerate(offsets):
        p.store(f, offset, x[i])
    return max(lane.bound for lane in x.values())
