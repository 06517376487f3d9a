"""Keeps the tables of docs/performance.md true.

update      measures every board, and rewrites the tables and the charts
check DIR   fails if a row has moved from its table, or if the message sets in DIR or another
            key give another mean; leaves the reports over DIR in build/BOARD/bench.json
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from .programs import BOARDS, ROOT, sandbox

PAGE = ROOT / "docs/performance.md"
# Cycles are exact, but moving code about changes a few.
DRIFT = 0.002
RAM_DRIFT_BYTES = 16
INPUT_DIFFERENCE = 0.02


class Figure(NamedTuple):
    cycles: int
    ram: int


def bench(board: str, *arguments: str | Path) -> str:
    with sandbox() as box:
        return box.host_cli(f"sim:{board}:flash", "bench", *arguments)


def figures_of(report: str) -> dict[str, Figure]:
    return {row["name"]: Figure(row["cycles"], row["ram"]) for row in json.loads(report)["rows"]}


def section(page: str, board: str) -> re.Match[str]:
    found = re.search(f"(?<=<!-- {board} -->\n).*?(?=<!-- end -->)", page, re.DOTALL)
    if not found:
        sys.exit(f"{PAGE} has no table for {board}")
    return found


def published(board: str) -> dict[str, Figure]:
    lines = section(PAGE.read_text(), board)[0].replace(",", "").splitlines()
    headings, _rule, *rows = (
        [cell.strip() for cell in line.split("|")] for line in lines if line.startswith("|")
    )
    name, cycles, ram = map(headings.index, ("Row", "Mean", "RAM"))
    return {row[name]: Figure(int(row[cycles]), int(row[ram])) for row in rows}


def update() -> None:
    def measure(board: str) -> str:
        return bench(board, "--markdown", "-", "--svg", PAGE.with_name(f"{board}.svg"))

    page = PAGE.read_text()
    with ThreadPoolExecutor() as pool:
        for board, table in zip(BOARDS, pool.map(measure, BOARDS), strict=True):
            start, end = section(page, board).span()
            page = f"{page[:start]}\n{table}\n{page[end:]}"
    PAGE.write_text(page)


def complaints(board: str, messages: Path) -> Iterator[str]:
    table = published(board)
    measured = figures_of(bench(board, "--json"))
    for name in sorted(table.keys() ^ measured.keys()):
        yield f"{board} {name}: in only one of the table and the report"
    for name in sorted(table.keys() & measured.keys()):
        was, now = table[name], measured[name]
        if abs(now.cycles / was.cycles - 1) > DRIFT or abs(now.ram - was.ram) > RAM_DRIFT_BYTES:
            yield f"{board} {name}: {was} is now {now}; if that is a gain, run `make figures`"

    report = bench(board, "--json", "--messages", messages)
    (ROOT / "build" / board / "bench.json").write_text(report)
    with_other_key = bench(board, "--json", "--seed", "1", "sign/loaded")
    for inputs, other_report in (("those messages", report), ("another key", with_other_key)):
        for name, other in figures_of(other_report).items():
            if abs(measured[name].cycles / other.cycles - 1) > INPUT_DIFFERENCE:
                yield f"{board} {name}: {measured[name]} by default, but {other} with {inputs}"

    for row in json.loads(report)["rows"]:
        if row["peer"] and row["name"].endswith("/from-seed") and row["peer"]["ratio"] <= 1:
            yield f"{board} {row['name']}: slower than the peer's signing"


def check(messages: Path) -> None:
    with ThreadPoolExecutor() as pool:
        by_board = pool.map(lambda board: list(complaints(board, messages)), BOARDS)
        lines = [line for found in by_board for line in found]
    if lines:
        sys.exit("\n".join(lines))
    print("Every row matches docs/performance.md, with other messages and another key too.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("update")
    commands.add_parser("check").add_argument("messages", type=Path, metavar="DIR")
    arguments = parser.parse_args()
    if arguments.command == "update":
        update()
    else:
        check(arguments.messages.resolve())


if __name__ == "__main__":
    main()
