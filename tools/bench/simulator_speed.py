"""How fast the simulator runs each board's image, and how soon a command has its answer."""

import statistics
import time

from .markdown import print_row, start_table
from .programs import Sandbox, cpu_seconds_of_children, sandbox, simulator

STARTS = 5
ROW = "simulator, {board}"


def seconds_to_first_reply(box: Sandbox, board: str) -> float:
    times = []
    for _ in range(STARTS):
        start = time.perf_counter()
        box.host_cli(f"sim:{board}:flash", "info")
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def instructions_per_second(box: Sandbox, board: str) -> float:
    """Over boot and a short `bench`, by the simulator's own processor time."""
    with simulator(board, box.folder / "flash") as token:
        box.host_cli(token.port, "bench", "--runs", "4")
        instructions = token.count("instructions")
        before = cpu_seconds_of_children()
    return instructions / (cpu_seconds_of_children() - before)


def report(boards: list[str]) -> None:
    start_table(
        "The simulator",
        "Row",
        "Million instructions a second",
        "Seconds to start and answer `info`",
    )
    for board in boards:
        with sandbox() as box:
            reply = seconds_to_first_reply(box, board)
            millions = instructions_per_second(box, board) / 1e6
        print_row(ROW.format(board=board), f"{millions:.0f}", f"{reply:.2f}")
