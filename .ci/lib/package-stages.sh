# shellcheck shell=bash
# The stages that test what a user installs.

# shellcheck source=.ci/lib/builds.sh
source "$(dirname "${BASH_SOURCE[0]}")/builds.sh"

stage_install() {
    use_test_build
    # On plain PoCL the program would pass even if umem mapped nothing.
    use_strict_layer
    CXX=clang++-19 UMEM_BUILD_DIR=$main_build_dir \
        nice -n "${UMEM_BUILD_NICENESS:-0}" tests/install/run
}

stage_info() {
    use_test_build
    local log=$build_dir/meson-logs/info.json staged=$build_dir/staged
    build_tests --suite info

    rm -rf "$staged" "$log"
    quietly meson install -C "$build_dir" --no-rebuild --destdir "$staged"
    "$staged/usr/local/bin/umem-info" --version
    scripts/info --backend opencl --json | python3 -m json.tool >/dev/null

    meson test -C "$build_dir" --no-rebuild --print-errorlogs --suite info --logbase info || true
    scripts/lib/count-tests 0 "$log"
}
