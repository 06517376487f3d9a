"""Multiplication mod q through fractions, which needs no long multiply.

The fraction of x is x 2^32 / q mod 2^32, so that overflow is reduction. Neighbouring residues are
512.5 apart, so a fraction that is off by less than half of that still names its residue, and
because q = 2^23 - 2^13 + 1, two shifted additions turn it back into a centred integer.

With W the rounded fraction of a constant w, b W is the fraction of b w, but for b times the
rounding error. That is Plantard's multiplication. Here b is too big for the error to be ignored,
so one more short product, of the top bits of b, takes most of it away.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from kernels.arm import Kernel, Value
from kernels.arm.program import Shifted
from kernels.mldsa.field import WORD, Q, centred

TOLERANCE = 254  # half a step, less what `scaled_integer` loses
HALF_STEP = 256
STEP_BITS = 9


def fraction_of(w: int) -> tuple[int, Fraction]:
    """The nearest integer to the fraction of w, and what is left over."""
    exact = Fraction(centred(w) * WORD, Q)
    return round(exact), exact - round(exact)


@dataclass(frozen=True)
class Multiplier:
    """One place in the code, which multiplies values within `bound` by several constants in turn.

    The correction is (b >> drop) * round(left over * 2^(drop + scale)) >> scale.
    """

    bound: int
    drop: int
    scale: int

    @classmethod
    def fitting(cls, bound: int, constants: Sequence[int]) -> "Multiplier":
        """The most precise that cannot overflow, or one that saves a shift if that will do."""
        usable = [
            (error > TOLERANCE or drop > 0, error, drop, scale)
            for drop, scale in product(range(11), range(6, 17))
            if 2**29 < bound << scale < 2**33
            and all((place := cls(bound, drop, scale))._fits(w) for w in constants)
            and (error := max(map(place.error, constants)))
        ]
        _, _, drop, scale = min(usable)
        return cls(bound, drop, scale)

    def words(self, w: int) -> list[int]:
        nearest, left_over = fraction_of(w)
        return [nearest, round(left_over * 2 ** (self.drop + self.scale))]

    def _fits(self, w: int) -> bool:
        return -(-self.bound >> self.drop) * abs(self.words(w)[1]) < WORD // 2

    def error(self, w: int) -> float:
        """The furthest that the result can be from the true fraction."""
        _, left_over = fraction_of(w)
        rounding = left_over - Fraction(self.words(w)[1], 2 ** (self.drop + self.scale))
        dropped = 2**self.drop - 1
        return float(abs(left_over) * dropped + abs(rounding) * (self.bound + dropped) + 1)

    def times(self, k: Kernel, b: Value, words: Sequence[Value]) -> Value:
        """The fraction of b w, from the `words` of w."""
        top = k.asr(b, self.drop) if self.drop else b
        correction = k.mul(top, words[1])
        return k.add(k.mul(b, words[0]), correction.asr(self.scale))


def require_precision(errors: Sequence[float]) -> None:
    if max(errors) > TOLERANCE:
        raise ValueError(f"a fraction may be off by {max(errors):.0f}, and name the wrong residue")


def rounded(k: Kernel, fraction: Value) -> Value:
    return k.add(fraction, HALF_STEP)


def scaled_integer(k: Kernel, rounded_fraction: Value) -> Shifted:
    """Times q / 2^32: the residue within (q + 1) / 2, with a shift still to be applied."""
    partial = k.sub(rounded_fraction, rounded_fraction.asr(10))
    return k.add(partial, rounded_fraction.asr(23)).asr(STEP_BITS)


def integer(k: Kernel, rounded_fraction: Value) -> Value:
    scaled = scaled_integer(k, rounded_fraction)
    return k.asr(scaled.value, scaled.count)


def plus_fraction_of(k: Kernel, offset: Value, x: Value) -> Value:
    """Adds x (2^9 + 2^-1 + 2^-11 - 2^-14), which is the fraction of x but for `series_error`."""
    total = k.add(k.add(offset, x.lsl(9)), x.asr(1))
    return k.sub(k.add(total, x.asr(11)), x.asr(14))


def series_error(bound: int) -> float:
    return bound * abs(WORD / Q - (2**9 + 2**-1 + 2**-11 - 2**-14)) + 2


def fold(k: Kernel, x: Value) -> Value:
    """Takes away the nearest multiple of 2^23, and adds back what that is more than one of q."""
    low = k.sbfx(x, 0, 23)
    multiple = k.sub(x, low)
    return k.sub(k.add(low, multiple.asr(10)), multiple.asr(23))


def folded_bound(bound: int) -> int:
    return 2**22 + (bound + 2**22 >> 23) * (2**23 - Q)
