"""Times every command and the PKCS#11 module on a simulated token, beside OpenSSL and age.

Prints Markdown, and exits with 1 if an aim is missed. The files are random, are in TMPDIR, and need
four times the size of the large one.
"""

import argparse
import re
import sys

from . import aims, batch_cycles, simulator_speed, timing
from .programs import BOARDS, Sandbox, sandbox
from .rows import TABLES
from .rows.inputs import sizes_for


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def require_a_row_for_each_command(box: Sandbox) -> None:
    listing = box.run("host-cli", "--help").split("Commands:")[1].split("\n\n")[0]
    commands = set(re.findall(r"^  (\S+)", listing, re.MULTILINE))
    timed = {re.split("[ ,]", row.name)[0] for rows in TABLES.values() for row in rows}
    if missing := commands - timed:
        sys.exit(f"tools/bench/rows has no row for: {', '.join(sorted(missing))}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.bench", description=__doc__)
    parser.add_argument("filters", nargs="*", metavar="FILTER", help="part of a row's name")
    parser.add_argument("--mib", type=positive, default=aims.FULL_MIB, help="of the large file")
    parser.add_argument("--runs", type=positive, default=3, help="of which the fastest counts")
    arguments = parser.parse_args()
    sizes = sizes_for(arguments.mib)
    unmatched = set(arguments.filters)

    def wanted(name: str) -> bool:
        matches = [part for part in arguments.filters if part.lower() in name.lower()]
        unmatched.difference_update(matches)
        return bool(matches) or not arguments.filters

    tables = {
        title: [row for row in rows if wanted(timing.label(row, sizes))]
        for title, rows in TABLES.items()
    }
    batches = [
        (board, algorithm)
        for board in BOARDS
        for algorithm in batch_cycles.ALGORITHMS
        if wanted(batch_cycles.ROW.format(board=board, algorithm=algorithm))
    ]
    boards = [board for board in BOARDS if wanted(simulator_speed.ROW.format(board=board))]
    if unmatched:
        parser.error(f"no row's name contains {min(unmatched)!r}")

    results: dict[timing.Row, timing.Result] = {}
    with sandbox() as box:
        require_a_row_for_each_command(box)
        timer = timing.Timer(box, arguments.runs, sizes)
        for title, rows in tables.items():
            if rows:
                results |= timing.report(title, rows, timer)
    verdicts = list(aims.judge(results, sizes))
    if batches:
        verdicts += batch_cycles.report(batches)
    if boards:
        simulator_speed.report(boards)
    if verdicts:
        aims.report(verdicts)
    if missed := sum(verdict.counts and not verdict.met for verdict in verdicts):
        sys.exit(f"\nAims missed: {missed}.")


if __name__ == "__main__":
    main()
