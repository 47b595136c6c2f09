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

left_out=()

# Most of the code is shared, so by default each sanitizer gets one backend. These builds also carry
# the variants that would each cost a build of their own: newer headers, libc++ and NDEBUG.
test_with_sanitizer() { # NAME SANITIZERS BACKEND COMPILER_FLAGS [MESON OPTIONS...]
    fetch_newer_headers
    fetch_newer_loader
    local flags=("-Dcpp_args=-gline-tables-only -fno-sanitize-recover=all $4" "${@:5}")
    use_clang_build "$1" "-Db_sanitize=$2" -Db_lundef=false -Doptimization=0 "${flags[@]}" \
        "-Dlevel_zero_headers=$newer_headers" "-Dlevel_zero_loader=$newer_loader" \
        "-Dhip_headers=$newer_headers" -Dexamples=disabled -Dbenchmarks=disabled
    quietly meson configure "$build_dir" "${flags[@]}" # A second setup keeps the old flags.
    # The suite `drivers` tests the strict drivers themselves, and has no code of umem's.
    scripts/test --strict --no-suite reruns --no-suite drivers "${left_out[@]}" \
        --timeout-multiplier 4 --backend "$3"
}

stage_asan() { # [BACKEND]
    # The tests use std::jthread, which libc++ 19 calls experimental.
    local backend=${1:-level_zero} library='-stdlib=libc++ -fexperimental-library'
    if pkg-config --atleast-version=3 catch2; then
        say "Not using libc++, since Catch2 3 comes built for libstdc++."
        library=
    fi
    if [[ $backend == opencl ]]; then
        export LSAN_OPTIONS=suppressions=$source_dir/.ci/driver-leaks.supp:print_suppressions=0
    fi
    test_with_sanitizer asan address,undefined "$backend" \
        "$library -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_EXTENSIVE" "-Dcpp_link_args=$library"
}

stage_tsan() { # [BACKEND]
    export TSAN_OPTIONS=halt_on_error=1:second_deadlock_stack=1
    # These have no race to find, and take minutes. Naming the backend runs them too.
    (($# > 0)) || left_out=(--no-suite one-thread)
    test_with_sanitizer tsan thread "${1:-hip}" -DNDEBUG
}

# The demo is the one release build, for the faults and warnings that need the optimiser.
stage_demo() {
    use_build optimised -Dtests=disabled -Db_ndebug=true
    scripts/demo | tee "$build_dir/demo.log"
    # The demo is worth nothing unless the fault really shows.
    grep -q 'Without umem:.*WRONG' "$build_dir/demo.log"
    UMEM_DEVICE=pocl scripts/demo
}

stage_benchmarks() {
    local strict_level_zero=tests/drivers/strict_level_zero/libumem-strict-level-zero.so
    use_test_build
    scripts/bench --quick
    build benchmarks/umem-bench-{hip,backends-strict,width-strict} "$strict_level_zero"
    local -x ZE_ENABLE_ALT_DRIVERS=$build_dir/$strict_level_zero
    "$build_dir/benchmarks/umem-bench-backends-strict" --quick
    # The two drivers share one simulator, and this device has every policy on both.
    UMEM_SIMULATOR=mi300x "$build_dir/benchmarks/umem-bench-width-strict" --quick
}
