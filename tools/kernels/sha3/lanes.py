"""Absorbs into and squeezes from bit-interleaved lanes, with aligned accesses only."""

from collections.abc import Callable

from kernels.arm import Kernel, Value, assembly
from kernels.core import Core
from kernels.sha3.interleaving import Pair, gather, interleave

TYPICAL_LANES = 17


def _by_alignment(k: Kernel, pointer: Value, count: Value, lane: Callable[[bool], None]) -> None:
    """Two loops over `lane`, which is told whether the pointer is word-aligned."""
    unaligned = k.label()
    k.tst(pointer, 3)
    k.branch(unaligned, "ne")
    with k.loop(count, runs=TYPICAL_LANES):
        lane(True)
    k.return_()
    k.place(unaligned, runs=0)
    with k.loop(count):
        lane(False)


def _read(k: Kernel, source: Value, aligned: bool) -> Pair:
    if aligned:
        high = k.ldr(source, 4)
        return k.ldr(source, advance=8), high
    rest = [k.ldrb(source, i) for i in range(1, 8)]
    data = [k.ldrb(source, advance=8), *rest]
    for i in (1, 2, 3, 5, 6, 7):
        data[i & 4] = k.orr(data[i & 4], data[i].lsl(8 * (i % 4)))
    return data[0], data[4]


def _write(k: Kernel, target: Value, words: Pair, aligned: bool) -> None:
    if aligned:
        k.str(words[1], target, 4)
        k.str(words[0], target, advance=8)
        return
    for i in range(1, 8):
        k.strb(k.lsr(words[i // 4], 8 * (i % 4)) if i % 4 else words[1], target, i)
    k.strb(words[0], target, advance=8)


def _xor_lanes(core: Core) -> Kernel:
    k = Kernel("keccak_xor_lanes", core)
    lanes, source, count = k.arguments(3)

    def lane(aligned: bool) -> None:
        even, odd = interleave(k, _read(k, source, aligned))
        k.str(k.eor(odd, k.ldr(lanes, 4)), lanes, 4)
        k.str(k.eor(even, k.ldr(lanes)), lanes, advance=8)

    _by_alignment(k, source, count, lane)
    return k


def _extract_lanes(core: Core) -> Kernel:
    k = Kernel("keccak_extract_lanes", core)
    target, lanes, count = k.arguments(3)

    def lane(aligned: bool) -> None:
        _write(k, target, gather(k, _read(k, lanes, aligned=True), 32), aligned)

    _by_alignment(k, target, count, lane)
    return k


def generate(core: Core) -> str:
    return assembly(_xor_lanes(core), _extract_lanes(core))
