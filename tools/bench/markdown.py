"""Tables that are printed a row at a time, since a row can take a minute to measure."""


def start_table(title: str, *headings: str) -> None:
    print(f"\n## {title}\n")
    print_row(*headings)
    print("|---|" + "--:|" * (len(headings) - 1))


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)
