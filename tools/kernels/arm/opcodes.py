"""The instruction set, as methods named for the mnemonics.

Each gives a new value, or overwrites the one passed as `into`. There is no division.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Concatenate, Generic, ParamSpec, TypeVar

from kernels.arm.program import Access, Instruction, Kind, Operand, Shifted, Value
from kernels.core import Core

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Emitter:
    core: Core

    def append(self, instruction: Instruction) -> None:
        raise NotImplementedError


class Opcode(Generic[Arguments, Result]):
    """A method that emits the instruction which it is named for, in the given form."""

    def __init__(self, form: Callable[Concatenate[Emitter, str, Arguments], Result], dsp: bool):
        self.form = form
        self.dsp = dsp

    def __set_name__(self, owner: type, name: str) -> None:
        self.mnemonic = name.rstrip("_")

    def __get__(self, emitter: Emitter, owner: type) -> Callable[Arguments, Result]:
        if self.dsp and emitter.core is not Core.M4:
            raise ValueError(f"only the Cortex-M4 has {self.mnemonic}")
        return partial(self.form, emitter, self.mnemonic)


def _both(
    form: Callable[Concatenate[Emitter, str, Arguments], Result],
) -> Opcode[Arguments, Result]:
    return Opcode(form, dsp=False)


def _m4(form: Callable[Concatenate[Emitter, str, Arguments], Result]) -> Opcode[Arguments, Result]:
    return Opcode(form, dsp=True)


def _spell(*operands: Operand) -> tuple[str, tuple[Value, ...]]:
    """The operands' format string, and the values that they read."""
    words: list[str] = []
    reads: list[Value] = []
    for operand in operands:
        if isinstance(operand, int):
            words.append(f"#{operand}")
            continue
        words.append(f"{{r[{len(reads)}]}}")
        reads.append(operand.value if isinstance(operand, Shifted) else operand)
        if isinstance(operand, Shifted) and operand.count:
            words.append(f"{operand.shift} #{operand.count}")
    return ", ".join(words), tuple(reads)


def _compute(
    k: Emitter, mnemonic: str, *operands: Operand, into: Value | None = None, flags: bool = False
) -> Value:
    """Takes the assembler's operands, less the destination. `flags` adds the S suffix."""
    text, reads = _spell(*operands)
    result = into or Value()
    k.append(Instruction(mnemonic + "s" * flags, "{w[0]}, " + text, (result,), reads))
    return result


def _compare(k: Emitter, mnemonic: str, left: Value, right: Operand) -> None:
    text, reads = _spell(left, right)
    k.append(Instruction(mnemonic, text, (), reads))


def _update(k: Emitter, mnemonic: str, target: Value, *operands: Operand) -> Value:
    """Changes part of `target` in place."""
    text, reads = _spell(*operands)
    k.append(Instruction(mnemonic, "{w[0]}, " + text, (target,), (*reads, target)))
    return target


def _long(k: Emitter, mnemonic: str, left: Value, right: Value) -> tuple[Value, Value]:
    """Gives the low and the high word."""
    result = Value(), Value()
    k.append(Instruction(mnemonic, "{w[0]}, {w[1]}, {r[0]}, {r[1]}", result, (left, right)))
    return result


def _accumulate(k: Emitter, mnemonic: str, low: Value, high: Value, a: Value, b: Value) -> None:
    """Adds to `low` and `high` in place."""
    k.append(
        Instruction(mnemonic, "{w[0]}, {w[1]}, {r[0]}, {r[1]}", (low, high), (a, b, low, high))
    )


def _memory(mnemonic: str, base: Value, offset: Operand, advance: int) -> Instruction:
    """An access that still lacks its data register."""
    if advance and offset not in (0, advance):
        raise ValueError("an access that advances its pointer is at offset 0 or `advance`")
    text, address = _spell(base, offset)
    text = f"[{text}]"
    if advance:
        text = f"{text}!" if offset else f"[{{r[0]}}], #{advance}"
    size = {"b": 1, "h": 2}.get(mnemonic[-1], 4)
    access = Access(base, offset if isinstance(offset, int) else None, size)
    writes = (base,) if advance else ()
    return Instruction(mnemonic, text, writes, address, access=access, address=address)


def _load(
    k: Emitter,
    mnemonic: str,
    base: Value,
    offset: Operand = 0,
    *,
    advance: int = 0,
    into: Value | None = None,
) -> Value:
    """Reads at base + offset, then adds `advance` to base in place."""
    result = into or Value()
    load = _memory(mnemonic, base, offset, advance)
    load.kind = Kind.LOAD
    load.operands = "{w[0]}, " + load.operands
    load.writes = (result, *load.writes)
    k.append(load)
    return result


def _store(
    k: Emitter, mnemonic: str, value: Value, base: Value, offset: Operand = 0, *, advance: int = 0
) -> None:
    """Writes at base + offset, then adds `advance` to base in place."""
    store = _memory(mnemonic, base, offset, advance)
    store.kind = Kind.STORE
    store.operands = f"{{r[{len(store.reads)}]}}, " + store.operands
    store.reads = (*store.reads, value)
    k.append(store)


class Opcodes(Emitter):
    mov = _both(_compute)
    mvn = _both(_compute)
    movw = _both(_compute)
    add = _both(_compute)
    adc = _both(_compute)
    sub = _both(_compute)
    sbc = _both(_compute)
    rsb = _both(_compute)
    and_ = _both(_compute)
    bic = _both(_compute)
    orr = _both(_compute)
    orn = _both(_compute)
    eor = _both(_compute)
    lsl = _both(_compute)
    lsr = _both(_compute)
    asr = _both(_compute)
    ror = _both(_compute)

    ubfx = _both(_compute)
    sbfx = _both(_compute)
    uxtb = _both(_compute)
    uxth = _both(_compute)
    sxtb = _both(_compute)
    sxth = _both(_compute)
    ssat = _both(_compute)
    usat = _both(_compute)
    rev = _both(_compute)
    rev16 = _both(_compute)
    rbit = _both(_compute)
    clz = _both(_compute)
    mul = _both(_compute)
    mla = _both(_compute)
    mls = _both(_compute)

    bfi = _both(_update)
    bfc = _both(_update)
    movt = _both(_update)

    cmp = _both(_compare)
    cmn = _both(_compare)
    tst = _both(_compare)
    teq = _both(_compare)

    ldr = _both(_load)
    ldrh = _both(_load)
    ldrsh = _both(_load)
    ldrb = _both(_load)
    ldrsb = _both(_load)

    str = _both(_store)
    strh = _both(_store)
    strb = _both(_store)

    # On the M3 the time of these four depends on their operands.
    smull = _both(_long)
    umull = _both(_long)

    smlal = _both(_accumulate)
    umlal = _both(_accumulate)

    umaal = _m4(_accumulate)
    smlald = _m4(_accumulate)
    smlaldx = _m4(_accumulate)

    smmul = _m4(_compute)
    smmulr = _m4(_compute)
    smmla = _m4(_compute)
    smmlar = _m4(_compute)
    smmls = _m4(_compute)
    smmlsr = _m4(_compute)
    smulbb = _m4(_compute)
    smulbt = _m4(_compute)
    smultb = _m4(_compute)
    smultt = _m4(_compute)
    smlabb = _m4(_compute)
    smlabt = _m4(_compute)
    smlatb = _m4(_compute)
    smlatt = _m4(_compute)
    smulwb = _m4(_compute)
    smulwt = _m4(_compute)
    smlawb = _m4(_compute)
    smlawt = _m4(_compute)
    smuad = _m4(_compute)
    smuadx = _m4(_compute)
    smusd = _m4(_compute)
    smusdx = _m4(_compute)
    smlad = _m4(_compute)
    smladx = _m4(_compute)
    smlsd = _m4(_compute)
    smlsdx = _m4(_compute)

    pkhbt = _m4(_compute)
    pkhtb = _m4(_compute)
    uxtb16 = _m4(_compute)
    sxtb16 = _m4(_compute)
    uxtab = _m4(_compute)
    uxtah = _m4(_compute)
    sxtab = _m4(_compute)
    sxtah = _m4(_compute)
    uxtab16 = _m4(_compute)
    sxtab16 = _m4(_compute)
    ssat16 = _m4(_compute)
    usat16 = _m4(_compute)

    sadd16 = _m4(_compute)
    ssub16 = _m4(_compute)
    uadd16 = _m4(_compute)
    usub16 = _m4(_compute)
    sasx = _m4(_compute)
    ssax = _m4(_compute)
    sadd8 = _m4(_compute)
    ssub8 = _m4(_compute)
    uadd8 = _m4(_compute)
    usub8 = _m4(_compute)
    sel = _m4(_compute)
    shadd16 = _m4(_compute)
    shsub16 = _m4(_compute)
    uhadd16 = _m4(_compute)
    uqadd16 = _m4(_compute)
    uqsub16 = _m4(_compute)
    uqadd8 = _m4(_compute)
    uqsub8 = _m4(_compute)
    usad8 = _m4(_compute)
    usada8 = _m4(_compute)
