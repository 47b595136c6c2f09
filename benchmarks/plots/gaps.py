"""Width's many rows as one grid for each backend: calls down, policies across, ratios in colour."""

import math
import re

from matplotlib import colors
from matplotlib.figure import Figure

import style

INCHES_A_ROW = 0.17
INCHES_A_COLUMN = 0.62
STRONGEST_RATIO = 4


def short_policy(label):
    """USM {.kind = usm_kind::host} becomes two lines, USM and host."""
    return re.sub(r" \{\.(?:kind = usm_kind::)?(\w+).*", r"\n\1", label)


def short_ratio(ratio):
    if ratio < 0.095:
        return f"1/{1 / ratio:,.0f}" if ratio >= 0.001 else "<0.001"
    return f"{ratio:.2f}" if ratio < 10 else f"{ratio:.0f}"


def draw_backend(report, backend, rows):
    ratios = {
        (f"{row['Call']}  ÷  {row['Beside']}", row["Policy"]): float(row["Ratio"].rstrip("×"))
        for row in rows
    }
    calls = list(dict.fromkeys(call for call, _ in ratios))
    policies = list(dict.fromkeys(policy for _, policy in ratios))
    grid = [[ratios.get((call, policy), math.nan) for policy in policies] for call in calls]

    figure = Figure(figsize=(INCHES_A_COLUMN * len(policies), INCHES_A_ROW * len(calls)))
    axes = figure.add_axes((0, 0, 1, 1))
    scale = colors.LogNorm(1 / STRONGEST_RATIO, STRONGEST_RATIO, clip=True)
    axes.imshow(grid, cmap="RdBu_r", norm=scale, aspect="auto", alpha=0.6)
    for (call, policy), ratio in ratios.items():
        place = policies.index(policy), calls.index(call)
        axes.text(*place, short_ratio(ratio), ha="center", va="center", size=8, in_layout=False)
    axes.set_yticks(range(len(calls)), calls, size=8)
    axes.xaxis.tick_top()
    axes.set_xticks(range(len(policies)), map(short_policy, policies), rotation=60, ha="left")
    axes.set_title(f"{backend}: umem's time ÷ the baseline's", loc="right", weight="bold")
    axes.set_xlabel(style.provenance(report), color="0.4", loc="right")
    return figure


def draw(report, stem):
    rows = [dict(zip(report["columns"], row["cells"])) for row in report["rows"]]
    rows = [row for row in rows if row["Ratio"].endswith("×")]
    for backend in dict.fromkeys(row["Backend"] for row in rows):
        figure = draw_backend(report, backend, [row for row in rows if row["Backend"] == backend])
        yield style.save(figure, stem, f"-{backend.lower().replace(' ', '-')}.png")
