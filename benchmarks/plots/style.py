"""What the plots share: colours, units and saving."""

import matplotlib
from matplotlib import ticker

matplotlib.rcParams.update(
    {
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "grid.color": "0.9",
        "axes.axisbelow": True,
        "legend.frameon": False,
        # Text as text and fixed ids keep an SVG small, and the same for the same figures.
        "svg.fonttype": "none",
        "svg.hashsalt": "umem",
    }
)

# Readers who confuse red and green can tell these apart.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#555555"]
MARKERS = ["o", "s", "^", "D", "v", "P"]
MISSED = "#d55e00"

NANOSECONDS = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}
BYTES = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}


def in_units(value, units):
    fitting = [unit for unit, size in units.items() if size <= value] or list(units)[:1]
    return f"{float(f'{value / units[fitting[-1]]:.3g}'):g} {fitting[-1]}"


def label_log_axis(axis, units):
    low, high = axis.get_view_interval()
    if units is BYTES:
        axis.set_major_locator(ticker.LogLocator(base=4 if high / low < 1e5 else 32, numticks=20))
        axis.set_minor_locator(ticker.NullLocator())
    else:
        steps = (1, 2, 5) if high / low < 200 else (1,)
        axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=20))
    axis.set_major_formatter(lambda value, _: in_units(value, units))
    axis.set_minor_formatter(ticker.NullFormatter())


def provenance(report):
    is_measurement = report["optimised"] and not report["quick"]
    caveat = "" if is_measurement else "\nA quick or unoptimised run: not a measurement"
    return f"{report['device']}, {report['compiler']}{caveat}"


def save(figure, stem, ending):
    file = stem.with_name(stem.name + ending)
    undated = {"Date": None} if file.suffix == ".svg" else None
    figure.savefig(file, dpi=110, bbox_inches="tight", facecolor="white", metadata=undated)
    return file
