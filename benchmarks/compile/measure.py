"""What umem adds to a compile: the CPU time of one_policy.cpp, less that of a file that includes
only the vendor's header. It takes the options of the other benchmarks, and writes the same JSON."""

import argparse
import collections
import itertools
import json
import os
import pathlib
import platform
import re
import resource
import shutil
import subprocess
import sys

HERE = pathlib.Path(__file__).resolve().parent
TARGET_SECONDS = 1.5
ROCM = os.environ.get("ROCM_PATH", "/opt/rocm")
VENDORS = {
    "opencl": ("CL/cl.h", ["-DCL_TARGET_OPENCL_VERSION=300"]),
    "level_zero": ("level_zero/ze_api.h", []),
    "hip": ("hip/hip_runtime_api.h", ["-D__HIP_PLATFORM_AMD__", f"-idirafter{ROCM}/include"]),
}
COLUMNS = ["Backend", "Compiler", "File", "umem adds", "The vendor's header"]
FILES = {
    "separate": "with UMEM_SEPARATE_COMPILATION",
    "header_only": "header-only",
    "implementation": "the implementation, once",
}


class Case(collections.namedtuple("Case", "backend compiler level file")):
    @property
    def name(self):
        return "/".join(("compile", *self))


def cpu_seconds(case, source, flags):
    command = [case.compiler, "-std=c++20", case.level, f"-I{HERE.parents[1] / 'include'}"]
    command += [*VENDORS[case.backend][1], *flags, "-x", "c++", "-c", "-", "-o", os.devnull]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=source, text=True, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def least_seconds(case, source, flags, quick):
    """Other load only ever adds time. Long compiles are not repeated."""
    times = [cpu_seconds(case, source, flags)]
    while not quick and len(times) < 3 and times[0] < 5:
        times.append(cpu_seconds(case, source, flags))
    return min(times)


def vendor_source(backend):
    return f"#include <{VENDORS[backend][0]}>\n"


def has_headers(backend, compiler):
    command = [compiler, *VENDORS[backend][1], "-x", "c++", "-M", "-"]
    found = subprocess.run(command, input=vendor_source(backend), text=True, capture_output=True)
    return found.returncode == 0


def measure(case, quick):
    header = f"<umem/{case.backend}.hpp>"
    flags = [f"-DUMEM_BACKEND={case.backend}", f"-DUMEM_BACKEND_HEADER={header}"]
    if case.file != "header_only":
        flags.append("-DUMEM_SEPARATE_COMPILATION")
    source = (HERE / "one_policy.cpp").read_text()
    if case.file == "implementation":
        source = f"#include {header}\n#include <umem/implementation.hpp>\n"
        source += f"UMEM_IMPLEMENT(umem::{case.backend});\n"
    vendor = least_seconds(case, vendor_source(case.backend), [], quick)
    return least_seconds(case, source, flags, quick) - vendor, vendor


def row_of(case, added, vendor):
    cells = [case.backend, f"{case.compiler} {case.level}", FILES[case.file]]
    cells += [f"{added:.2f} s", f"{vendor:.2f} s"]
    if case.file == "implementation":
        return {"cells": cells, "verdicts": [], "result": "not judged"}
    met = added <= TARGET_SECONDS
    verdict = {"measured": cells[3], "target": f"at most {TARGET_SECONDS} s", "met": met}
    return {"cells": cells, "verdicts": [verdict], "result": "met" if met else "MISSED"}


def find_compilers():
    clang = next(filter(shutil.which, ["clang++-19", "clang++"]), None)
    return [name for name in ("g++", clang) if name and shutil.which(name)]


def version_of(compiler):
    return subprocess.check_output([compiler, "--version"], text=True).splitlines()[0]


def choose_cases(compilers, pattern, quick):
    backends = [name for name in VENDORS if compilers and has_headers(name, compilers[0])]
    cases = [Case(*each) for each in itertools.product(backends, compilers, ["-O0", "-O2"], FILES)]
    wanted = not pattern.startswith("-")
    pattern = pattern.removeprefix("-")
    cases = [case for case in cases if bool(re.search(pattern, case.name)) == wanted]
    return cases[:1] if quick else cases


def print_table(rows):
    lines = [[*COLUMNS, "Target", "Result"], ["---"] * (len(COLUMNS) + 2)]
    for row in rows:
        target = row["verdicts"][0]["target"] if row["verdicts"] else "–"
        lines.append([*row["cells"], target, row["result"]])
    print("", *("| " + " | ".join(line) + " |" for line in lines), "", sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the first case, once")
    parser.add_argument("--json", type=pathlib.Path)
    parser.add_argument("--benchmark_filter", default="")
    parser.add_argument("--benchmark_list_tests", action="store_true")
    options, _for_other_programs = parser.parse_known_args()

    compilers = find_compilers()
    cases = choose_cases(compilers, options.benchmark_filter, options.quick)
    if not cases:
        sys.exit("error: no compile matches, or there is no compiler or vendor's header")
    if options.benchmark_list_tests:
        print(*(case.name for case in cases), sep="\n")
        return

    rows, readings = [], {}
    for case in cases:
        try:
            added, vendor = measure(case, options.quick)
        except subprocess.CalledProcessError as failure:
            sys.exit(f"{failure.stderr}error: {case.name} does not compile")
        print(f"{case.name} {added:.2f} s")
        rows.append(row_of(case, added, vendor))
        readings[case.name] = {"umem": added * 1e9, "vendor": vendor * 1e9}
    print_table(rows)

    if options.json:
        report = {
            "program": "compile",
            "device": f"{platform.machine()} host",
            "compiler": "; ".join(map(version_of, compilers)),
            "optimised": True,
            "quick": options.quick,
            "host_threads": os.cpu_count(),
            "columns": COLUMNS,
            "rows": rows,
            "notes": [],
            "readings": readings,
        }
        options.json.write_text(json.dumps(report, indent=2) + "\n")


main()
