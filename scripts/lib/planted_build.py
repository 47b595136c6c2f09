"""One build with every fault planted and line counters on, and the runs of its test programs."""

import dataclasses
import functools
import json
import os
import pathlib
import re
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import time

from faults import HEADERS, SOURCE

ROOT = pathlib.Path(os.environ.get("UMEM_BUILD_DIR", SOURCE / "build")).resolve() / "planted"
TREE = ROOT / "source"
BUILD = ROOT / "build"
PROFILES = ROOT / "profiles"
CLEAN_RUNS = ROOT / "clean-runs.json"
CLEAN_TIMEOUT = 600
SKIPPED = 77


def say(text):
    print(f"==> {text}", flush=True)


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{done.stderr}error: {command[0]} failed")
    return done.stdout


def is_suite_program(word):
    """Leaves out those that need a GPU."""
    return bool(re.fullmatch(r"umem-test-(?!(hip|level_zero)-device).*", pathlib.Path(word).name))


@dataclasses.dataclass
class Outcome:
    status: int | None  # None if it ran out of time.
    output: str
    seconds: float

    @property
    def passed(self):
        return self.status in (0, SKIPPED)


@dataclasses.dataclass
class Run:
    """One of Meson's tests, such as hip-strict/suite-apu."""

    name: str
    command: list
    env: dict

    @property
    def program(self):
        return BUILD / next(filter(is_suite_program, self.command))

    @functools.cached_property
    def parts(self):
        """Each test file is a part, unless the run chooses its own cases."""
        last = self.command[-1]
        if not is_suite_program(last) and not last.startswith("~"):
            return [Part(self, "all")]
        listed = subprocess.run(
            [self.program, "--filenames-as-tags", "--list-tags"],
            capture_output=True,
            text=True,
            check=False,  # Catch2 2 exits with the number of tags.
            env=os.environ | self.env | {"LLVM_PROFILE_FILE": os.devnull},
        )
        files = re.findall(r"\[#(\w+)\]", listed.stdout)
        if not files:
            sys.exit(f"{listed.stderr}error: {self.program} lists no test files")
        return [Part(self, file) for file in files]


@dataclasses.dataclass
class Part:
    run: Run
    file: str

    @property
    def name(self):
        return f"{self.run.name}:{self.file}"

    def execute(self, timeout, **variables):
        """Stops at the first failed assertion."""
        command = list(self.run.command)
        if self.file != "all":
            excluded = "" if is_suite_program(command[-1]) else command.pop()
            command += [f"[#{self.file}]~[.]{excluded}", "--filenames-as-tags"]
        began = time.monotonic()
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            process = subprocess.Popen(
                [*command, "--abort"],
                stdout=output,
                stderr=output,
                cwd=BUILD,
                env=os.environ | self.run.env | {"LLVM_PROFILE_FILE": os.devnull} | variables,
                process_group=0,
            )
            try:
                status = process.wait(timeout)
            except subprocess.TimeoutExpired:
                status = None
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
                    process.wait()
            output.seek(0)
            return Outcome(status, output.read(), time.monotonic() - began)


class PlantedBuild:
    def __init__(self, patched_headers):
        self._mirror_source(patched_headers)
        if not (BUILD / "build.ninja").exists():
            configure = [SOURCE / "scripts/lib/configure-planted", TREE, BUILD]
            if subprocess.run(configure, check=False).returncode != 0:
                sys.exit(1)
        self.runs = self._build()
        self.programs = sorted({run.program for run in self.runs})
        self._clean_runs = json.loads(CLEAN_RUNS.read_text()) if CLEAN_RUNS.exists() else {}

    def clean_run(self, part):
        """Runs the part with no fault, once for each build. Ends the script unless it passes.

        Returns its seconds and the faults whose places it reached. Its line counts go to PROFILES.
        """
        if part.name not in self._clean_runs:
            with tempfile.NamedTemporaryFile() as log:
                outcome = part.execute(
                    CLEAN_TIMEOUT,
                    UMEM_FAULTS_REACHED=log.name,
                    LLVM_PROFILE_FILE=str(PROFILES / "%c%m.profraw"),
                )
                reached = sorted({fault for (fault,) in struct.iter_unpack("H", log.read())})
            if not outcome.passed:
                sys.exit(f"{outcome.output}error: {part.name} does not pass with no fault active")
            self._clean_runs[part.name] = (outcome.seconds, reached)
            CLEAN_RUNS.write_text(json.dumps(self._clean_runs))
        return self._clean_runs[part.name]

    @staticmethod
    def _mirror_source(patched_headers):
        """Writes only what differs, so that ninja rebuilds no more than it must."""
        TREE.mkdir(parents=True, exist_ok=True)
        for entry in SOURCE.iterdir():
            link = TREE / entry.name
            if entry.name != "include" and not ROOT.is_relative_to(entry) and not link.is_symlink():
                link.symlink_to(entry)
        for header in HEADERS.rglob("*.hpp"):
            name = header.relative_to(HEADERS)
            text = patched_headers.get(str(name)) or header.read_text(encoding="utf-8")
            copy = TREE / "include/umem" / name
            if not copy.exists() or copy.read_text(encoding="utf-8") != text:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(text, encoding="utf-8")

    @staticmethod
    def _build():
        """Builds the suites for the strict drivers and OpenCL's device, and returns their runs."""
        say(f"Building in {BUILD}")
        output_of("ninja", "-C", BUILD, "build.ninja")
        targets, tests = (
            json.loads((BUILD / f"meson-info/intro-{what}.json").read_text())
            for what in ("targets", "tests")
        )
        files = {target["id"]: pathlib.Path(target["filename"][0]) for target in targets}
        runs, needed = [], set()
        for test in tests:
            driver = test["suite"][0].removeprefix("umem:")
            # The leak checks need a newer loader.
            if any(map(is_suite_program, test["cmd"])) and not test["name"].startswith("leaks"):
                runs.append(Run(f"{driver}/{test['name']}", test["cmd"], test["env"]))
                needed.update(files[target].relative_to(BUILD) for target in test["depends"])
        jobs = str(len(os.sched_getaffinity(0)))
        output_of("ninja", "-C", BUILD, "-j", jobs, *sorted(needed))

        built = max((BUILD / file).stat().st_mtime for file in needed)
        if not CLEAN_RUNS.exists() or CLEAN_RUNS.stat().st_mtime < built:
            CLEAN_RUNS.unlink(missing_ok=True)
            shutil.rmtree(PROFILES, ignore_errors=True)
        return runs
