"""Reads a CSV of detections, as this project writes it or a spreadsheet saves it."""

import csv
import json
import math
import re
from array import array
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from tt_camera.container import check_file
from tt_core.errors import InputError
from tt_core.events import Detections
from tt_core.table import Floats

REQUIRED = ("frame", "time_s", "u", "v")
OPTIONAL = {"width": 0.0, "height": 0.0, "score": 1.0}
NO_PLACE = {"", "nan", "na", "n/a"}
GROUPED = re.compile(r"-?[1-9]\d{0,2}([.,\s]\d{3})+")
LARGEST_BYTES = 500_000_000
HEADER_WITHIN = 20  # lines


def _name(cell: str) -> str:
    """`Time (s)` and `time_s` are the same column, as are `U [px]` and `u`."""
    return "_".join(re.findall("[a-z0-9]+", cell.lower())).removesuffix("_px")


def _header(path: Path, lines: Iterator[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(islice(lines, HEADER_WITHIN), 1):
        for delimiter in ",;\t|":
            names = [_name(cell) for cell in line.split(delimiter)]
            if set(REQUIRED) <= set(names):
                if twice := [name for name in (*REQUIRED, *OPTIONAL) if names.count(name) > 1]:
                    raise InputError(f"{path} has two columns named {twice[0]}")
                return number, delimiter, names
    raise InputError(f"{path} is not a detections file: it needs the columns {','.join(REQUIRED)}")


def _decimal_mark(cell: str) -> str:
    return "".join(re.findall("[.,]", cell)[-1:])


def _number(cell: str, name: str, decimal: str, where: str) -> float:
    """`decimal` is the file's decimal mark as its times show it, or empty while they have shown none."""
    if not cell and name in OPTIONAL:
        return OPTIONAL[name]
    mark = _decimal_mark(cell)
    # 1.012 is a thousand and twelve in a file of decimal commas, and as a frame, which is whole.
    no_fraction = (decimal and mark != decimal) or (name == "frame" and not cell.endswith(".000"))
    is_whole = not mark or (no_fraction and GROUPED.fullmatch(cell))
    whole, _, fraction = (cell, "", "") if is_whole else cell.rpartition(mark)
    digits = re.sub(r"[.,\s]", "", whole) if GROUPED.fullmatch(whole) else whole
    try:
        value = float(f"{digits}.{fraction}" if fraction else digits)
    except ValueError:
        value = math.nan
    if not abs(value) < 1e12:
        raise InputError(f"{where}: {name} is {cell!r:.40}, which is not a number")
    return value


def _rows(path: Path) -> Floats:
    values, decimal = array("d"), ""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with path.open(encoding=encoding, errors="replace", newline="") as file:
        skipped, delimiter, names = _header(path, file)
        columns = [(name, names.index(name) if name in names else None) for name in (*REQUIRED, *OPTIONAL)]
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        try:
            for row in reader:
                where = f"{path}, line {skipped + reader.line_num}"
                cells = [
                    "" if index is None or index >= len(row) else row[index].strip() for _, index in columns
                ]
                if any(cell.strip() for cell in row[len(names) :]):
                    raise InputError(f"{where} has more cells than the header")
                # No place means no ball in that frame; a repeated header comes of joining files.
                if {cells[2].lower(), cells[3].lower()} <= NO_PLACE or _name(cells[0]) == "frame":
                    continue
                decimal = _decimal_mark(cells[1]) or decimal
                values.extend(
                    _number(cell, name, decimal, where)
                    for cell, (name, _) in zip(cells, columns, strict=True)
                )
        except csv.Error as error:
            raise InputError(f"{path}, line {skipped + reader.line_num}: {error}") from None
    return np.reshape(values, (-1, 7))


def read_detections(path: Path, size: tuple[int, int]) -> list[Detections]:
    """A frame at a time, in the order of time."""
    check_file(path)
    if path.stat().st_size > LARGEST_BYTES:
        raise InputError(f"{path} is larger than {LARGEST_BYTES // 10**6} MB")
    rows = _rows(path)
    rows = rows[np.lexsort((rows[:, 0], rows[:, 1]))]
    if len(rows) and (np.abs(rows[:, 2:4] / size - 0.5).max(1) > 0.6).mean() > 0.1:
        raise InputError(
            "many detections in {} lie outside a picture of {}x{}: check the size".format(path, *size)
        )
    starts = np.flatnonzero(np.diff(rows[:, 0], prepend=np.nan) != 0)
    if (clashes := np.flatnonzero(np.diff(rows[starts, 1]) == 0)).size:
        a, b = rows[starts[clashes[0] : clashes[0] + 2], 0]
        raise InputError(
            f"{path}: frames {a:.0f} and {b:.0f} have the same time_s; save it with more decimals"
        )
    return [
        Detections(int(one[0, 0]), float(one[0, 1]), one[:, 2:])
        for one in np.split(rows, starts[1:])
        if len(one)
    ]
