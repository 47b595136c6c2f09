# shellcheck shell=bash
# What each backend needs, and whether the machine has a device for it.
#   UMEM_CUDA_PREFIX  a CUDA runtime that HIP's headers work with, for HIP on an NVIDIA GPU

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

all_backends=(opencl level_zero hip)
declare -A backend_names=([opencl]=OpenCL [level_zero]='Level Zero' [hip]=HIP)
declare -A backend_packages=(
    [opencl]=ocl-icd-opencl-dev [level_zero]=libze-dev [hip]=libamdhip64-dev)

# Prints the backend that the user means, such as level_zero for Level-Zero.
backend_named() {
    local name=${1,,}
    name=${name//[- ]/_}
    [[ -n $name && -v backend_names[$name] ]] ||
        fail "'$1' is not a backend; choose from: ${all_backends[*]}"
    echo "$name"
}

# Installs the headers and library of each of the backends, and sets $backends to those that then
# have them. With no argument it tries every backend, and only says which it leaves out.
install_backends() {
    local backend
    backends=()
    for backend in "${@:-${all_backends[@]}}"; do
        if (($# > 0)); then
            require "${backend_packages[$backend]}"
        elif ! try_to_install "${backend_packages[$backend]}"; then
            say "Leaving out ${backend_names[$backend]}, whose headers are missing."
            continue
        fi
        backends+=("$backend")
    done
    ((${#backends[@]} > 0)) || fail "no backend's headers could be installed"
}

# Says which device the backend has, or fails and says why it has none.
find_device() { # BACKEND
    local program=tests/suite/programs/umem-child-$1-device answer
    quietly ninja -C "$build_dir" "$program" || exit
    if answer=$("$build_dir/$program" with-device 2>&1); then
        say "${backend_names[$1]} device: $answer"
    else
        say "${backend_names[$1]} has no device to run on: $answer"
        return 1
    fi
}

has_intel_gpu() {
    grep -qs 0x8086 /sys/class/drm/renderD*/device/vendor
}

# A real Level Zero GPU takes SPIR-V, which needs clang and a translator of the same version.
install_spirv_tools() {
    local version
    for version in {14..20}; do
        ! is_present "llvm-spirv-$version" || ! is_present "clang-$version" || return 0
    done
    version=$(apt-cache pkgnames llvm-spirv- 2>/dev/null | sed 's/.*-//' | sort -n |
        grep -E '^(1[4-9]|20)$' | tail -n 1) || version=15
    try_to_install "clang-$version" "llvm-spirv-$version" ||
        say "With no SPIR-V translator, the kernels cannot be built for a Level Zero GPU."
}

has_amd_gpu() {
    [[ -e /dev/kfd ]]
}

has_nvidia_gpu() {
    [[ -e /dev/nvidiactl ]] || nvidia-smi -L >/dev/null 2>&1
}

hip_works_with_cuda() { # PREFIX
    compiles '#include <hip/hip_runtime_api.h>' -D__HIP_PLATFORM_NVIDIA__ -w \
        -include "$source_dir/support/hip/nvidia_textures.hpp" \
        "-idirafter$rocm_prefix/include" "-idirafter$1/include" 2>/dev/null
}

# Moves $build_dir to a build with HIP on CUDA. It fails if CUDA cannot be had.
use_hip_on_nvidia() { # [MESON OPTIONS...]
    (configure_hip_on_nvidia "$@") && build_dir+=/hip-nvidia
}

configure_hip_on_nvidia() { # [MESON OPTIONS...]
    local cuda=${UMEM_CUDA_PREFIX:-/usr/local/cuda}
    require clang # It compiles the kernels.
    if ! hip_works_with_cuda "$cuda"; then
        [[ -z ${UMEM_CUDA_PREFIX:-} ]] ||
            fail "UMEM_CUDA_PREFIX: HIP's headers do not compile with $cuda/include"
        # Before ROCm 7, HIP's headers do not compile with CUDA 13.
        conda_install "$build_dir/cuda" cuda-{cudart-dev,cudart-static,driver-dev}=12.9 \
            cuda-crt-dev_linux-64=12.9 cuda-profiler-api=12.9
        cuda=$build_dir/cuda/targets/x86_64-linux
    fi
    build_dir=$build_dir/hip-nvidia configure -Dhip=enabled -Dhip_platform=nvidia \
        "-Dcudart_prefix=$(realpath "$cuda")" "$@"
}
