"""Prints the licences of what the packages are built from: notices.py LIBOPENCM3 NANOPB"""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SHIPPED = {"host-cli", "token-sim", "token-pkcs11"}
LICENCE_FILES = ("LICENSE", "LICENCE", "COPYING", "NOTICE", "UNLICENSE")


def linked_crates() -> list[dict[str, Any]]:
    """Others' crates that the shipped ones depend on, leaving out those for builds and tests."""
    command = ["cargo", "metadata", "--locked", "--format-version=1"]
    metadata = json.loads(subprocess.check_output([*command, "--filter-platform=host-tuple"]))
    dependencies = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    pending = [crate["id"] for crate in metadata["packages"] if crate["name"] in SHIPPED]
    reached = set(pending)
    while pending:
        for dependency in dependencies[pending.pop()]:
            is_linked = any(use["kind"] is None for use in dependency["dep_kinds"])
            if is_linked and dependency["pkg"] not in reached:
                reached.add(dependency["pkg"])
                pending.append(dependency["pkg"])
    return [crate for crate in metadata["packages"] if crate["id"] in reached and crate["source"]]


def licence_texts(folder: Path) -> Iterator[str]:
    for path in sorted(folder.iterdir()):
        if path.is_file() and path.name.upper().startswith(LICENCE_FILES):
            yield path.read_text(encoding="utf-8", errors="replace").strip()


def main(libopencm3: str, nanopb: str) -> None:
    parts = [
        ("libopencm3", "LGPL-3.0-or-later", Path(libopencm3)),
        ("nanopb", "Zlib", Path(nanopb)),
    ]
    for crate in linked_crates():
        name = f"{crate['name']} {crate['version']}"
        parts.append((name, crate["license"], Path(crate["manifest_path"]).parent))

    users = defaultdict(list)
    for name, licence, folder in parts:
        print(f"{name}: {licence}")
        for text in licence_texts(folder):
            users[text].append(name)
    for text, names in users.items():
        print(f"\n{'=' * 80}\n{', '.join(names)}\n\n{text}")


if __name__ == "__main__":
    main(*sys.argv[1:])
