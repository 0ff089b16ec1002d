"""Update the tables of docs/performance.md. A run replaces only its own rows at its SIMD level."""

import re
from pathlib import Path
from typing import NamedTuple

from benches.tables import SHAPES
from sizeup import _core
from sizeup.utils.parallel import resolve_thread_count

PAGE_PATH = Path(__file__).parents[1] / "docs/performance.md"
SIMD_LEVEL = _core.list_simd_levels()[-1]
HEADERS = {
    "machines": ["| SIMD | Processor | Threads |", "| --- | --- | --: |"],
    "timings": [
        "| SIMD | Suite | Work | sizeup | Seconds | MB | Fastest peer | Seconds | Ratio |",
        "| --- | --- | --- | --- | --: | --: | --- | --: | --: |",
    ],
    "grid": [
        f"| SIMD | Suite | Call | {' | '.join(SHAPES)} |",
        f"| --- | --- | --- |{' --: |' * len(SHAPES)}",
    ],
}
"""The header lines of each table, by the name in the HTML comments that enclose it."""
MIN_REPORTED_MEGABYTES = 100


class Timing(NamedTuple):
    seconds: float
    megabytes: float


def format_row(*cells):
    return f"| {' | '.join([SIMD_LEVEL, *cells])} |"


def parse_row(row):
    return [cell.strip() for cell in row.split("|")[1:-1]]


def format_number(value):
    """Format `value` with two significant digits and no exponent below a million."""
    rounded = float(f"{value:.2g}")
    return f"{rounded:,g}"


def format_machine_row():
    match = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = match[1] if match else "Unknown"
    return format_row(processor, str(resolve_thread_count()))


def format_timing_rows(suite, workload, timings):
    """Yield a row for each variant of sizeup in `timings`, compared with the fastest peer."""
    peer_names = [name for name in timings if not name.startswith("sizeup")]
    fastest_peer = min(peer_names, key=lambda name: timings[name].seconds, default=None)
    for name in sorted(timings.keys() - peer_names):
        seconds, megabytes = timings[name]
        peer_cells = ["", "", ""]
        if fastest_peer:
            peer_seconds = timings[fastest_peer].seconds
            ratio = format_number(peer_seconds / seconds)
            if peer_seconds < seconds:
                ratio = f"**{ratio}**"
            peer_cells = [fastest_peer, format_number(peer_seconds), ratio]
        variant = name.removeprefix("sizeup").strip(", ")
        memory = f"{max(megabytes, 0):,.0f}"
        yield format_row(suite, workload, variant, format_number(seconds), memory, *peer_cells)


def format_grid_row(suite, workload, timings, old_rows):
    """Format a cell for each common table. A table that is not in `timings` keeps its old cell."""
    cells = dict.fromkeys(SHAPES, "")
    for old_cells in map(parse_row, old_rows):
        if old_cells[:3] == [SIMD_LEVEL, suite, workload]:
            cells = dict(zip(SHAPES, old_cells[3:], strict=True))
    for shape, (seconds, megabytes) in timings.items():
        cells[shape] = format_number(seconds)
        if megabytes >= MIN_REPORTED_MEGABYTES:
            cells[shape] += f" ({format_number(megabytes)})"
    return format_row(suite, workload, *cells.values())


def compute_sort_key(row):
    """Order rows by their first four cells, and embedded integers by value."""
    leading_cells = row.replace(",", "").split("|")[1:5]
    parts = re.split(r"(\d+)", "|".join(leading_cells).lower())
    return [part.zfill(12) if part.isdecimal() else part for part in parts]


def split_page(table_name):
    """Return the text before a table, its rows without the header, and the text after it."""
    page = PAGE_PATH.read_text("utf-8")
    start_marker = f"<!-- {table_name} -->\n"
    start = page.index(start_marker) + len(start_marker)
    end = page.index(f"<!-- end of {table_name} -->\n")
    lines = page[start:end].splitlines()
    rows = [line for line in lines if line.startswith("|") and line not in HEADERS[table_name]]
    return page[:start], rows, page[end:]


def replace_rows(table_name, new_rows, key_length=3):
    """Write `new_rows` to a table, in place of the rows with the same first `key_length` cells."""
    prefix, old_rows, suffix = split_page(table_name)
    new_keys = [parse_row(row)[:key_length] for row in new_rows]
    retained_rows = [row for row in old_rows if parse_row(row)[:key_length] not in new_keys]
    rows = sorted([*retained_rows, *new_rows], key=compute_sort_key)
    table = "\n".join([*HEADERS[table_name], *rows, ""])
    PAGE_PATH.write_text(prefix + table + suffix, "utf-8")


def update_page(timings_by_workload):
    """Write the timings to the page, and return the new rows."""
    _, old_grid_rows, _ = split_page("grid")
    timing_rows = []
    grid_rows = []
    for (suite, workload), timings in timings_by_workload.items():
        if timings.keys() <= set(SHAPES):
            grid_rows.append(format_grid_row(suite, workload, timings, old_grid_rows))
        else:
            timing_rows += format_timing_rows(suite, workload, timings)
    replace_rows("machines", [format_machine_row()], key_length=1)
    replace_rows("timings", timing_rows)
    replace_rows("grid", grid_rows)
    return sorted(timing_rows, key=compute_sort_key) + sorted(grid_rows, key=compute_sort_key)
