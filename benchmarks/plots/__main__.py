"""Draws the benchmarks' JSON files. `scripts/bench plot FOLDER` runs this."""

import argparse
import json
import pathlib
import sys

import gaps
import headline
import tables


def read_report(file):
    try:
        report = json.loads(file.read_text(encoding="utf-8"))
    except (OSError, ValueError) as failure:
        sys.exit(f"error: {file}: {failure}")
    if not isinstance(report, dict) or not {"program", "columns", "rows"} <= report.keys():
        sys.exit(f"error: {file} is not the output of a umem benchmark")
    return report


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path, help="where the plots go")
    parser.add_argument("files", type=pathlib.Path, nargs="*", help="default: the folder's")
    arguments = parser.parse_args()
    files = arguments.files or sorted(arguments.folder.glob("*.json"))
    if not files:
        sys.exit(f"error: there is no JSON file in {arguments.folder}")

    for file in files:
        report = read_report(file)
        for draw in (gaps.draw if "Ratio" in report["columns"] else tables.draw, headline.draw):
            for plot in draw(report, arguments.folder / file.stem):
                print(f"Drew {plot}")


main()
