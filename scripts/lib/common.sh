# shellcheck shell=bash
# Shared by the scripts and .ci/run: building, and choosing a device.
#   UMEM_BUILD_DIR  where to build (default: build/ in the source tree)
#   UMEM_DEVICE     gpu, cpu, pocl, or part of a device's or platform's name
#   ROCM_PATH       where ROCm is, if it is not the system's (default: /opt/rocm)

set -euo pipefail

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_dir=$(realpath -m "${UMEM_BUILD_DIR:-$source_dir/build}")

say() {
    printf '==> %s\n' "$*"
}

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# Prints the comment at the top of the running script.
print_help() {
    sed -n '2,/^$/s/^# \{0,1\}//p' "$0"
}

# shellcheck source=scripts/lib/packages.sh
source "$source_dir/scripts/lib/packages.sh"

# Runs a command and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    return 1
}

# configure [MESON OPTIONS...]. Runs every time, to find what has been installed since.
configure() {
    local setup=(-Dwerror=true -D{tests,examples,benchmarks}'=auto')
    [[ ! -f $build_dir/build.ninja ]] || setup=(--reconfigure)
    quietly meson setup "${setup[@]}" "-Drocm_prefix=$rocm_prefix" "$@" "$build_dir" "$source_dir"
}

# CI lowers the priority of builds, since it runs tests beside them.
politely() {
    quietly nice -n "${UMEM_BUILD_NICENESS:-0}" "$@"
}

# build [NINJA TARGETS...]
build() {
    say "Building in $build_dir"
    politely ninja -C "$build_dir" -j "$(nproc)" "$@"
}

# build_tests [meson test's SELECTION...]
build_tests() {
    say "Building in $build_dir"
    # Meson builds only what the chosen tests need. The wrapper stands in for running them.
    politely meson test -C "$build_dir" --wrapper true --logbase built "$@"
}

describe_device() {
    "$build_dir/support/umem-device"
}

has_device() {
    UMEM_DEVICE=$1 describe_device >/dev/null 2>&1
}

# Makes sure that the loader offers a GPU if there is one, and PoCL if there is nothing else.
find_devices() {
    # Containers often have NVIDIA's driver without the file that tells the loader about it.
    local nvidia=libnvidia-opencl.so.1
    if [[ -z ${OCL_ICD_FILENAMES:-} ]] && ! has_device "${UMEM_DEVICE:-gpu}" &&
        OCL_ICD_FILENAMES=$nvidia has_device "${UMEM_DEVICE:-gpu}"; then
        say "Using NVIDIA's driver: OCL_ICD_FILENAMES=$nvidia"
        export OCL_ICD_FILENAMES=$nvidia
    fi
    describe_device >/dev/null 2>&1 || require pocl-opencl-icd
}

# Sets $device to the chosen device's description, and prints it.
choose_device() {
    quietly ninja -C "$build_dir" support/umem-device
    if wants_strict_layer; then
        require pocl-opencl-icd
        use_strict_layer
    fi
    find_devices
    device=$(describe_device) || exit
    say "Device: $device"
}

strict_layer=tests/drivers/strict_opencl/libumem-strict-opencl.so

# Switches this shell to the strict layer, which shows PoCL as a coarse-only GPU.
use_strict_layer() {
    quietly ninja -C "$build_dir" "$strict_layer"
    export OPENCL_LAYERS=$build_dir/$strict_layer UMEM_DEVICE=strict
}

wants_strict_layer() {
    local wanted=${UMEM_DEVICE:-}
    [[ ${wanted,,} == *strict* ]]
}
