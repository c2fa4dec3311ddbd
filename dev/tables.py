"""Reads TSV files and prints aligned tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dev.project import Failure


def read_tsv(file: Path, columns: Sequence[str]) -> Iterator[dict[str, str]]:
    """The rows under the header, without `#` comments. Cells left off the end are empty."""
    lines = file.read_text(encoding="utf-8-sig").splitlines()
    rows = (line.split("\t") for line in lines if line.strip() and not line.startswith("#"))
    header = next(rows, [])
    if missing := [column for column in columns if column not in header]:
        raise Failure(f"{file} lacks the columns {', '.join(missing)}")
    for cells in rows:
        yield dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def print_row(name: str, *cells: object) -> None:
    print(f"{name:28}" + "".join(f"{cell!s:>11}" for cell in cells), flush=True)
