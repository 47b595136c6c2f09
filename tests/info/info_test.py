#!/usr/bin/env python3
"""Runs umem-info as a user would, on PoCL and the strict drivers. meson.build gives the paths."""

import json
import math
import os
import subprocess
import unittest

RIGHT = {"device_saw": [1, 2, 3], "host_read": [1, 102, 3], "right": True}
TIMES = ["small_round_trip_ns", "large_round_trip_ns", "large_kernel_ns"]
EVERYTHING = ["--check", "--bench", "--size", "1"]

NO_DRIVERS = {
    "OCL_ICD_VENDORS": "/nonexistent",
    "OCL_ICD_FILENAMES": "",
    "ZE_ENABLE_ALT_DRIVERS": "/nonexistent",
    "HIP_VISIBLE_DEVICES": "-1",
}
STRICT_OPENCL = {"OPENCL_LAYERS": os.environ["UMEM_STRICT_LAYER"]}
STRICT_LEVEL_ZERO = {
    "ZE_ENABLE_ALT_DRIVERS": os.environ["UMEM_STRICT_LEVEL_ZERO"],
    "ZE_ENABLE_VALIDATION_LAYER": "1",
    "ZE_ENABLE_PARAMETER_VALIDATION": "1",
}


def run(*arguments, status=0, **variables):
    program = os.environ["UMEM_INFO_SIMULATED" if "UMEM_SIMULATOR" in variables else "UMEM_INFO"]
    done = subprocess.run(
        [program, *arguments], env=os.environ | variables, capture_output=True, text=True, timeout=120
    )
    if done.returncode != status:
        raise AssertionError(f"exit status {done.returncode}:\n{done.stdout}\n{done.stderr}")
    return done


def devices(*arguments, **settings):
    report = json.loads(run("--json", *arguments, **settings).stdout)
    return [device for backend in report["backends"] for device in backend["devices"]]


def on_hip(machine, *arguments, **settings):
    return devices("--backend", "hip", *arguments, UMEM_SIMULATOR=machine, **settings)


def policy(device, name):
    return next(each for each in device["policies"] if each["name"] == name)


def mean_time(timed):
    return math.prod(timed["bench"][time] for time in TIMES) ** (1 / len(TIMES))


class OnEachDriver(unittest.TestCase):
    def assert_checked_and_timed(self, device):
        self.assertIsNone(device["error"])
        self.assertEqual(len(device["policies"]), 9)
        for each in device["policies"]:
            self.assertEqual(each["check"], RIGHT if each["works"] else None, each)
            self.assertEqual(each["bench"] is not None, each["works"], each)
            if each["works"]:
                self.assertEqual(each["bench"]["large_bytes"], 1 << 20)
                self.assertGreater(min(each["bench"].values()), 0)

        # Whatever the times were, the advice must follow from them.
        fit = [each for each in device["policies"] if each["one_address"]]
        fit = [each for each in fit if "atomics" not in each["name"]]
        best = min(map(mean_time, fit))
        coarse = policy(device, "CoarseGrainMapped")
        chosen = policy(device, device["recommendation"]["policy"])
        self.assertIn(chosen, fit)
        if coarse["works"] and mean_time(coarse) <= 1.1 * best:
            self.assertIs(chosen, coarse)
        else:
            self.assertEqual(mean_time(chosen), best)

    def test_pocl_hides_the_fault(self):
        device = devices("--backend", "opencl", "--device", "PoCL", *EVERYTHING)[0]
        self.assert_checked_and_timed(device)
        self.assertTrue(policy(device, "FineGrain")["works"])
        self.assertTrue(device["without_umem"]["right"])

    def test_a_coarse_only_device_loses_stores_only_without_umem(self):
        device = devices("--backend", "opencl", "--device", "strict", *EVERYTHING, **STRICT_OPENCL)[0]
        self.assert_checked_and_timed(device)
        self.assertFalse(device["without_umem"]["right"])
        self.assertNotEqual(device["without_umem"]["device_saw"], [1, 2, 3])
        self.assertIn("needs fine-grained", policy(device, "FineGrain")["reason"])
        self.assertTrue(policy(device, "CoarseGrainMapped")["changes_hands"])
        self.assertEqual(policy(device, "AutoZeroCopy")["same_as"], "CoarseGrainMapped")
        self.assertEqual(device["recommendation"]["policy"], "CoarseGrainMapped")

    def test_level_zero(self):
        found = devices(
            "--backend", "level_zero", *EVERYTHING, UMEM_SIMULATOR="minimal,paging", **STRICT_LEVEL_ZERO
        )
        self.assertEqual([policy(each, "FineGrain")["works"] for each in found], [False, True])
        for device in found:
            self.assert_checked_and_timed(device)

    def test_hip(self):
        found = on_hip("mi300a,mi300x-xnack,radeon", *EVERYTHING)
        self.assertEqual([each["zero_copy"]["on"] for each in found], [True, False, False])
        self.assertEqual([each["zero_copy_if_forced"]["on"] for each in found], [True, True, False])
        for device in found:
            self.assert_checked_and_timed(device)

    def test_the_table_has_it_all_and_fits_a_terminal(self):
        done = run("--backend", "opencl", "--device", "strict", *EVERYTHING, **STRICT_OPENCL)
        for line in [
            r"OpenCL device \d: strict",
            r"FineGrain +no +needs fine-grained",
            r"Zero-copy is off",
            r"Without umem.*WRONG",
            r"CoarseGrainMapped +1, 2, 3 +1, 102, 3 +right",
            r"CoarseGrainMapped .*s .*s .*s .* GB/s",
            r"Recommended: CoarseGrainMapped\. \w",
        ]:
            self.assertRegex(done.stdout, line)
        self.assertLessEqual(max(map(len, done.stdout.splitlines())), 100)
        self.assertRegex(done.stderr, r"\[1/\d\] round 3 of 3, timing CoarseGrainMapped")


class WhenThingsGoWrong(unittest.TestCase):
    def test_a_lost_store_fails_the_check(self):
        [device] = on_hip("mi300x", "--check", status=1, UMEM_INFO_TEST_STALE="1")
        self.assertEqual(policy(device, "USM")["check"]["device_saw"], [1, 1, 1])

    def test_wrong_numbers_are_not_timed(self):
        [device] = on_hip("mi300x", "--bench", "--size=1", status=3, UMEM_INFO_TEST_STALE="1")
        self.assertIn("wrong numbers", policy(device, "USM")["error"])
        self.assertIsNone(device["recommendation"])

    def test_a_block_that_is_too_large_is_an_error(self):
        [device] = devices(
            "--backend=level_zero", "--bench", "--size=4096", status=3,
            UMEM_SIMULATOR="minimal", **STRICT_LEVEL_ZERO,
        )
        self.assertIn("--size", device["error"])

    def test_no_driver_is_reported_and_fails_only_a_check(self):
        report = json.loads(run("--json", **NO_DRIVERS).stdout)
        self.assertEqual([each["name"] for each in report["backends"]], ["opencl", "level_zero", "hip"])
        for backend in report["backends"]:
            self.assertEqual(backend["devices"], [])
            self.assertRegex(backend["note"], "there is no .* device")
        self.assertIn("no device to run on", run("--check", status=3, **NO_DRIVERS).stderr)

    def test_any_name_stays_text(self):
        for name in ['"quoted" \\ {x}\n\tGrafikkarte für 日本', "4090", "null"]:
            self.assertEqual(on_hip("radeon", UMEM_INFO_TEST_NAME=name)[0]["name"], name)
        [device] = on_hip("radeon", UMEM_INFO_TEST_NAME=os.fsdecode(b"not UTF-8: \xff"))
        self.assertEqual(device["name"], "not UTF-8: \ufffd")


class CommandLine(unittest.TestCase):
    def test_names_are_forgiving(self):
        for wanted, indices in {" Mi 300-a ": [0], "1": [1], "300": [0], "GPU": [0, 1]}.items():
            found = on_hip("mi300a,radeon", "--device", wanted)
            self.assertEqual([each["index"] for each in found], indices, wanted)
        for wanted in ["Level Zero", " level-zero", "LEVELZERO"]:
            report = json.loads(run("--json", f"--backend={wanted}", **NO_DRIVERS).stdout)
            self.assertEqual([each["name"] for each in report["backends"]], ["level_zero"])

    def test_mistakes_are_explained(self):
        for arguments, words in [
            (["--chekc"], "unknown argument"),
            (["--json=yes"], "takes no value"),
            (["--backend", "cuda"], "opencl, level_zero or hip"),
            (["--backend", "hip", "--backend", "opencl"], "twice"),
            (["--device"], "needs a value"),
            (["--device", "--json"], "needs a value"),
            (["--device", " "], "needs a value"),
            (["--backend=hip", "--device=7"], "HIP 0: simulated Radeon"),
            (["--size=1"], "only for --bench"),
            *((["--bench", "--size", size], "whole number") for size in ["0", "-1", "1x", "9" * 30]),
        ]:
            done = run(*arguments, status=2, UMEM_SIMULATOR="radeon")
            self.assertIn(words, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_help_and_version(self):
        self.assertIn("--bench", run("--help").stdout)
        self.assertEqual(run("--version").stdout, f"umem-info {os.environ['UMEM_INFO_VERSION']}\n")


if __name__ == "__main__":
    unittest.main()
