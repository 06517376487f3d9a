"""Interprets the few instructions that the tests' kernels come out as."""

import re
from collections import defaultdict

from kernels.arm.program import WORD_MASK

STACK_TOP = 0x20010000
CALLEE_SAVED = [f"r{n}" for n in range(4, 12)] + [f"s{n}" for n in range(16, 32)]
_MNEMONIC = re.compile(r"(\w+?)(ne|lo|hs)?")


class Machine:
    def __init__(self, text: str, memory: dict[int, int]) -> None:
        self.lines = [line.strip() for line in text.splitlines()]
        self.memory = memory
        self.registers: dict[str, int] = defaultdict(int, sp=STACK_TOP)
        self.conditions = {"ne": False, "lo": False, "hs": False}
        self.guards: list[str] = []

    def call(self, arguments: list[int]) -> int:
        """Also checks that the function keeps the procedure call standard."""
        kept = {name: 0xC0DE00 + i for i, name in enumerate(CALLEE_SAVED)} | {"sp": STACK_TOP}
        self.registers |= kept | {f"r{i}": value for i, value in enumerate(arguments[:4])}
        self.memory |= {STACK_TOP + 4 * i: value for i, value in enumerate(arguments[4:])}
        line = 0
        while True:
            text = self.lines[line]
            line += 1
            if not text or text[0] in ".@" or text.endswith(":"):
                continue
            target = self._step(text)
            if target == "caller":
                assert all(self.registers[name] == value for name, value in kept.items())
                return self.registers["r0"]
            if target:
                line = self.lines.index(f"{target}:")

    def _step(self, text: str) -> str | None:
        """Returns where to go, if not to the next line."""
        name, rest = text.split(" ", 1)
        if name.startswith("it"):
            opposite = {"lo": "hs", "hs": "lo"}.get(rest, "")
            self.guards = [rest if letter == "t" else opposite for letter in name[1:]]
            return None
        match = _MNEMONIC.fullmatch(name)
        assert match
        mnemonic, condition = match.groups()
        assert mnemonic == "b" or condition == (self.guards.pop(0) if self.guards else None)
        if condition and not self.conditions[condition]:
            return None
        if mnemonic == "b":
            return rest
        self._execute(mnemonic, re.sub(r"[][{}]", "", rest).split(", "), rest.endswith("]"))
        return "caller" if mnemonic == "bx" or "pc" in rest else None

    def _value(self, operand: str) -> int:
        if operand.startswith("#"):
            return sum(map(int, operand[1:].split("+")))
        return self.registers[operand]

    def _execute(self, mnemonic: str, operands: list[str], plain_offset: bool) -> None:
        registers, target = self.registers, operands[0]
        values = [self._value(operand) for operand in operands]
        if mnemonic in ("push", "vpush"):
            registers["sp"] -= 4 * len(values)
            self.memory |= {registers["sp"] + 4 * i: value for i, value in enumerate(values)}
        elif mnemonic in ("pop", "vpop"):
            for name in operands:
                registers[name] = self.memory[registers["sp"]]
                registers["sp"] += 4
        elif mnemonic in ("ldr", "str"):
            address = values[1] + values[2] * plain_offset
            assert address >= registers["sp"]
            registers[operands[1]] += values[2] * (not plain_offset)
            if mnemonic == "ldr":
                registers[target] = self.memory[address]
            else:
                self.memory[address] = values[0]
        elif mnemonic != "bx":
            self._compute(mnemonic, target, values)

    def _compute(self, mnemonic: str, target: str, values: list[int]) -> None:
        left, right = values[-2:]
        if mnemonic in ("cmp", "subs"):
            self.conditions = {"ne": left != right, "lo": left < right, "hs": left >= right}
        if mnemonic != "cmp":
            results = dict.fromkeys(("mov", "movw", "vmov"), right) | {
                "movt": left & 0xFFFF | right << 16,
                "add": left + right,
                "sub": left - right,
                "subs": left - right,
            }
            self.registers[target] = results[mnemonic] & WORD_MASK
