"""Any program's table: a line for each row, with a mark for each of its times or sizes."""

import re

from matplotlib.figure import Figure

import style

FIGURE = re.compile(r"(\d+(?:\.\d+)?) (\w+)(?:, .*)?")
INCHES_A_ROW = 0.2


def value_of(cell, units):
    match = FIGURE.fullmatch(cell)
    return float(match[1]) * units[match[2]] if match and match[2] in units else None


def label_columns(report):
    """How many columns name the row. They come before the first that holds a time."""
    for column in range(1, len(report["columns"])):
        cells = [row["cells"][column] for row in report["rows"]]
        if any(value_of(cell, style.NANOSECONDS) is not None or cell == "–" for cell in cells):
            return column
    return 1


def name_of(report, row, labels):
    baseline = dict(zip(report["columns"], row["cells"])).get("Baseline")
    return " · ".join(row["cells"][:labels]) + (f" · beside {baseline}" if baseline else "")


def misses_of(row):
    missed = [verdict for verdict in row["verdicts"] if not verdict["met"]]
    return "; ".join(f"{verdict['measured']}, not {verdict['target']}" for verdict in missed)


def draw_rows(report, rows, labels, units):
    figure = Figure(figsize=(7, 0.3 + INCHES_A_ROW * len(rows)))
    axes = figure.add_axes((0, 0, 1, 1))
    drawn = 0
    for column, name in list(enumerate(report["columns"]))[labels:]:
        values = [value_of(row["cells"][column], units) for row in rows]
        points = [(value, line) for line, value in enumerate(values) if value]
        if points:
            axes.plot(
                *zip(*points),
                linestyle="",
                marker=style.MARKERS[drawn % len(style.MARKERS)],
                color=style.COLOURS[drawn % len(style.COLOURS)],
                # The first is umem's, and stays visible inside a peer's mark.
                markersize=7 if drawn else 5,
                fillstyle="none" if drawn else "full",
                label="baseline" if name == "Its time" else name,
            )
            drawn += 1

    axes.set_xscale("log")
    style.label_log_axis(axes.xaxis, units)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_yticks(range(len(rows)), [name_of(report, row, labels) for row in rows])
    axes.tick_params(axis="x", labeltop=len(rows) > 20)
    axes.grid()
    for line, row in enumerate(rows):
        if row["result"] == "MISSED":
            axes.text(
                1.01,
                line,
                f"missed: {misses_of(row)}",
                color=style.MISSED,
                va="center",
                transform=axes.get_yaxis_transform(),
            )
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=1.6, ncols=6)
    axes.set_title(f"{report['program']} (less is better)", loc="left", pad=42, weight="bold")
    axes.set_xlabel(style.provenance(report), color="0.4")
    return figure


def draw(report, stem):
    labels = label_columns(report)
    for quantity, units in (("times", style.NANOSECONDS), ("memory", style.BYTES)):
        rows = [
            row
            for row in report["rows"]
            if any(value_of(cell, units) for cell in row["cells"][labels:])
        ]
        if rows:
            yield style.save(draw_rows(report, rows, labels, units), stem, f"-{quantity}.png")
