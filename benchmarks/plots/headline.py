"""The README's plot: a launch's round trip against the number of live blocks."""

import re

from matplotlib import ticker
from matplotlib.figure import Figure

import style

LINES = [
    ("known_fix", "the known fix", style.MISSED, "-"),
    ("umem", "umem, no use list", style.COLOURS[4], "-"),
    ("umem_named", "umem, names its block", style.COLOURS[0], "-"),
    ("floor", "hand-written calls", style.COLOURS[5], "--"),
]


def trips_by_count(report):
    matches = (re.fullmatch(r"round_trip/(\d+)x4KiB", name) for name in report["readings"])
    return sorted((int(match[1]), report["readings"][match[0]]) for match in matches if match)


def draw(report, stem):
    trips = trips_by_count(report)
    if len(trips) < 2:
        return

    figure = Figure(figsize=(6.4, 3.4))
    axes = figure.add_subplot(xscale="log", yscale="log")
    for reading, label, colour, dashes in LINES:
        points = [(count, times[reading]) for count, times in trips if reading in times]
        if not points:
            continue
        axes.plot(*zip(*points), dashes, marker="o", markersize=4, color=colour, label=label)
        # The last two lines can end close together.
        shift = {"umem_named": 3, "floor": -3}.get(reading, 0)
        axes.annotate(
            style.in_units(points[-1][1], style.NANOSECONDS),
            points[-1],
            xytext=(6, shift),
            textcoords="offset points",
            va="center",
            color=colour,
        )

    counts = [count for count, _ in trips]
    axes.set_xticks(counts, [f"{count:,}" for count in counts])
    axes.set_xlim(right=counts[-1] * 4)
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    style.label_log_axis(axes.yaxis, style.NANOSECONDS)
    axes.grid(axis="y")
    axes.legend(loc="upper left")
    axes.set_xlabel("Live blocks of 4 KiB")
    axes.set_title("One round trip: store, launch, wait, read", loc="left", weight="bold")
    figure.text(0.125, -0.04, style.provenance(report), color="0.4", size=8, va="top")
    for ending in ("-round-trip.svg", "-round-trip.png"):
        yield style.save(figure, stem, ending)
