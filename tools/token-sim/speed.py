"""Prints how fast the simulator runs each board's image, and how soon a command has its answer.

Run it from the top of the checkout, after `make`.
"""

import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAMS = Path("target/release")
BOARDS = ("stm32f4discovery", "nucleo-f207zg")
STARTS = 5


def host_cli(device: str, *arguments: str) -> None:
    command = [str(PROGRAMS / "host-cli"), "--device", device, *arguments]
    subprocess.run(command, check=True, capture_output=True)


def seconds_to_first_reply(board: str, flash: Path) -> float:
    times = []
    for _ in range(STARTS):
        start = time.perf_counter()
        host_cli(f"sim:{board}:{flash}", "info")
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def processor_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def instructions_per_second(board: str, flash: Path) -> float:
    """Over boot and a short `bench`, by the simulator's own processor time."""
    command = [str(PROGRAMS / "token-sim"), "token", "--board", board, "--flash", str(flash)]
    command += ["--image", f"build/{board}/token.elf"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as simulator:
        assert simulator.stdout
        host_cli(simulator.stdout.readline().strip(), "bench", "--runs", "4")
        before = processor_seconds_of_children()
        answer, _ = simulator.communicate("instructions\n")
    return int(answer.removeprefix("ok")) / (processor_seconds_of_children() - before)


def main() -> None:
    for board in BOARDS:
        with tempfile.TemporaryDirectory() as folder:
            flash = Path(folder) / "flash"
            reply = seconds_to_first_reply(board, flash)
            millions = instructions_per_second(board, flash) / 1e6
        print(f"{board}: {millions:.0f} million instructions a second, `info` in {reply:.2f} s")


if __name__ == "__main__":
    main()
