# shellcheck shell=bash
# The stages that only read or compile the code.

# shellcheck source=.ci/lib/builds.sh
source "$(dirname "${BASH_SOURCE[0]}")/builds.sh"

vendor_flags=(-DCL_TARGET_OPENCL_VERSION=300 -D__HIP_PLATFORM_AMD__)

# How each driver shows in a list of included files, or of undefined symbols.
declare -A vendor_traces=(
    [opencl]='^/.*/CL/| U cl[A-Z]'
    [level_zero]='^/.*/level_zero/| U ze[A-Z]'
    [hip]='^/.*/hip/| U hip[A-Z]'
)

include_all() { # GROUP
    scripts/lib/list-headers "$1" | sed 's/.*/#include <&>/'
}

stage_headers() {
    use_clang_build clang -Doptimization=0
    build headers-alone
}

# The shared cases on one backend, for g++'s warnings. The nvidia and demo stages use g++ too.
stage_gcc() {
    # HIP's macros break some of GCC's standard headers, and must not break umem's.
    { echo '#include <hip/hip_runtime_api.h>' && include_all hip && include_all neutral; } |
        g++ -std=c++23 -Iinclude "${vendor_flags[@]}" -fsyntax-only -x c++ -

    use_build gcc -Dtests=enabled -Doptimization=0
    cd "$build_dir" || exit
    build support/level_zero/spirv.hpp
    ninja -t commands tests/suite/programs/lib{shared,own}-cases-level_zero.a \
        tests/lock_free/umem-test-lock-free |
        sed -nE '/(-cases-level_zero|-lock-free).* -c /s/$/ -fsyntax-only/p' >syntax-only
    [[ -s syntax-only ]] || fail "found no commands to run"
    xargs -d '\n' -P "$(nproc)" -n 1 bash -c <syntax-only
}

# Checks that the text has lines of the owner's, and of no other backend's.
check_only_own() { # OWNER TEXT
    local backend found
    for backend in "${all_backends[@]}"; do
        found=$(grep -E "${vendor_traces[$backend]}" <<<"$2") || true
        if [[ $backend == "$1" ]]; then
            [[ -n $found ]] || fail "$1 uses nothing of its own driver's, so this check is broken"
        else
            [[ -z $found ]] || fail "$1 depends on ${backend_names[$backend]}: $found"
        fi
    done
}

# Each backend includes and calls its own driver only, and builds where there is no other.
stage_isolation() {
    local group included library
    for group in neutral "${all_backends[@]}"; do
        included=$(include_all "$group" |
            g++ -std=c++20 -Iinclude "${vendor_flags[@]}" -M -x c++ - | tr ' ' '\n')
        check_only_own "$group" "$included"
    done

    use_test_build
    for group in "${all_backends[@]}"; do
        library=tests/suite/programs/liblibrary-$group.a
        build "$library"
        check_only_own "$group" "$(nm --undefined-only "$build_dir/$library")"
    done
    for group in "${all_backends[@]}"; do
        use_build "only-$group" -Dtests=enabled -D{opencl,level_zero,hip}=disabled "-D$group=enabled"
    done
}

# HIP's NVIDIA platform, with the system's HIP headers and the newer ones. CI has no GPU to run on.
stage_nvidia() {
    fetch_newer_headers
    build_dir=$main_build_dir/ci-nvidia
    use_hip_on_nvidia -Dtests=enabled -Doptimization=0 -Ddebug=false -Dunity=on -Dunity_size=32
    local programs=tests/suite/programs
    build "$programs/libumem-first-hip-device.so" "$programs/libown-cases-hip.a"
    configure "-Dhip_headers=$newer_headers"
    build "$programs/libumem-first-hip-device.so"
    configure -Dhip_headers=
}

stage_format() {
    find .ci include src tools support tests examples benchmarks -name '*.[ch]pp' -print0 |
        xargs -0 clang-format-19 --dry-run --Werror
}

stage_shell() {
    # Every file that starts as a shell script or a shell library does.
    grep -rlE '^#(!.*[ /](ba)?sh$| shellcheck shell=)' .ci examples scripts support tests |
        xargs shellcheck -x
}

# Planting the faults takes too long for CI. This only checks that each still fits the code.
stage_planted() {
    scripts/plant-faults --check
}

stage_manual() {
    CXX=clang++-19 scripts/check-manual
    scripts/docs
}

stage_tidy() {
    use_clang_build clang -Doptimization=0
    build support/level_zero/spirv.hpp
    local plugin=$build_dir/skip-system-headers.so
    clang++-19 -std=c++17 -fno-rtti -fPIC -shared -isystem "$(llvm-config-19 --includedir)" \
        .ci/skip_system_headers.cpp -o "$plugin"
    # Catch2's own main is not this project's code. The alone_ files only repeat the headers, the
    # model programs repeat part of the suite, and what backends share is read once, as OpenCL's.
    local repeats='catch_main|/alone_|/umem-model-|/lib(shared-cases|child|library|soak)-(hip|level_zero)'
    repeats+='|/src/(hip|level_zero)'
    quietly run-clang-tidy-19 -load "$plugin" -quiet -j "$(nproc)" -p "$build_dir" \
        "^(?!.*($repeats))"
}
