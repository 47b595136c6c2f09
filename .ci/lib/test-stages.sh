# shellcheck shell=bash
# The stages that run tests.

# shellcheck source=.ci/lib/builds.sh
source "$(dirname "${BASH_SOURCE[0]}")/builds.sh"

stage_tests() {
    use_test_build
    scripts/test
}

# Runs the OpenCL tests on the driver in $prefix, and on no other.
test_on_driver() { # DEVICE_PATTERN [VARIABLE=VALUE...]
    local pattern=$1 log
    shift
    local driver=(env -u OCL_ICD_FILENAMES -u UMEM_DEVICE
        "OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors" "$@")
    use_test_build
    build support/umem-device
    build_tests --suite opencl-device
    device=$("${driver[@]}" "$build_dir/support/umem-device")
    say "Device: $device"
    [[ $device =~ $pattern ]] || fail "the device does not match '$pattern'"

    log=$build_dir/meson-logs/driver.json
    local run=("${driver[@]}" meson test -C "$build_dir" --no-rebuild --print-errorlogs
        --suite opencl-device --logbase driver --timeout-multiplier 0.2)
    rm -f "$log"
    "${run[@]}" || true
    if [[ -n ${driver_can_hang:-} ]] && grep -q '"result": "TIMEOUT"' "$log" &&
        ! grep -q '"result": "FAIL"' "$log"; then
        say "A test timed out, as this driver can make it. Running once more."
        "${run[@]}" || true
    fi
    scripts/lib/count-tests 0 "$log"
}

stage_pocl7() {
    local prefix=$drivers_dir/pocl7
    conda_install "$prefix" pocl-cpu=7.1 pocl-cpu-minimal=7.1
    # Debian 12's PoCL calls its device pthread-.
    test_on_driver '^cpu-.*Portable Computing Language'
}

stage_intel() {
    local prefix=$drivers_dir/intel
    conda_install "$prefix" intel-opencl-rt
    # About one run in 40, threads that wait on out-of-order queues spin inside it for ever.
    local driver_can_hang=yes
    # With Debian's older C++ library, the runtime lists no platform.
    test_on_driver 'Intel\(R\) OpenCL' "LD_PRELOAD=$prefix/lib/libstdc++.so.6"
}

# The strict Level Zero driver under a recent loader, which checks parameters and counts handles.
stage_loader() {
    fetch_newer_loader
    use_test_build
    export LD_LIBRARY_PATH=${newer_loader%/*}
    local run=(scripts/test --backend level_zero --strict leaks leaks-regular)
    "${run[@]}" | tee "$build_dir/loader.log"
    ! grep -q 'has no leak checker' "$build_dir/loader.log" || fail "the leak checker did not run"
}

# Most of the code is shared, so to save time each sanitizer gets one backend. These builds use the
# newer headers, so that the code for those runs too.
test_with_sanitizer() { # NAME SANITIZERS BACKEND
    fetch_newer_headers
    fetch_newer_loader
    use_clang_build "$1" "-Db_sanitize=$2" -Db_lundef=false -Doptimization=0 \
        '-Dcpp_args=-gline-tables-only -fno-sanitize-recover=all' \
        "-Dlevel_zero_headers=$newer_headers" "-Dlevel_zero_loader=$newer_loader" \
        "-Dhip_headers=$newer_headers" -Dexamples=disabled -Dbenchmarks=disabled
    scripts/test --strict --no-suite reruns --timeout-multiplier 4 --backend "${UMEM_SANITIZE:-$3}"
}

stage_asan() {
    export LSAN_OPTIONS=suppressions=$source_dir/.ci/driver-leaks.supp:print_suppressions=0
    test_with_sanitizer asan address,undefined level_zero
}

stage_tsan() {
    export TSAN_OPTIONS=halt_on_error=1:second_deadlock_stack=1
    test_with_sanitizer tsan thread hip
}

# The demo is the one optimised build, for the faults and warnings that need the optimiser.
stage_demo() {
    use_build optimised -Dtests=disabled
    scripts/demo | tee "$build_dir/demo.log"
    # The demo is worth nothing unless the fault really shows.
    grep -q 'Without umem:.*WRONG' "$build_dir/demo.log"
    UMEM_DEVICE=pocl scripts/demo
}

stage_benchmarks() {
    local strict_level_zero=tests/drivers/strict_level_zero/libumem-strict-level-zero.so
    use_test_build
    scripts/bench --quick
    build benchmarks/umem-bench-{hip,backends-strict} "$strict_level_zero"
    ZE_ENABLE_ALT_DRIVERS=$build_dir/$strict_level_zero \
        "$build_dir/benchmarks/umem-bench-backends-strict" --quick
}
