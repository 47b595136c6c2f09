# shellcheck shell=bash
# Installs what is missing. Each need is judged by trying it, so a machine that has everything,
# from whatever source, needs neither root nor a network.

rocm_prefix=${ROCM_PATH:-/opt/rocm}

compiles() { # SOURCE [COMPILER FLAGS...]
    local source=$1
    shift
    printf '%s\nint main() {}\n' "$source" |
        ${CXX:-c++} -std=c++20 -x c++ - -o /dev/null "$@"
}

has_header() { # HEADER [COMPILER FLAGS...]
    compiles "#if !__has_include(<$1>)"$'\n#error\n#endif' "${@:2}"
}

# Prints a Python that has Matplotlib. The one on the path may not see the system's packages.
plotting_python() {
    local python
    for python in python3 /usr/bin/python3; do
        if "$python" -c 'import matplotlib' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    return 1
}

# Succeeds if the need, named after its Debian package, is met.
is_present() {
    case $1 in
    g++) compiles '#include <span>' ;;
    ninja-build) command -v ninja ;;
    ocl-icd-opencl-dev) has_header CL/cl.h && compiles '' -lOpenCL ;;
    libze-dev) has_header level_zero/ze_api.h && compiles '' -lze_loader ;;
    libamdhip64-dev) has_header hip/hip_version.h "-I$rocm_prefix/include" ;;
    clang) command -v clang++-19 || command -v clang++ ;;
    opencl-clhpp-headers) has_header CL/opencl.hpp ;;
    catch2) pkg-config --exists catch2 ;;
    libjsoncpp-dev) pkg-config --exists jsoncpp ;;
    libbenchmark-dev) pkg-config --exists benchmark ;;
    python3-matplotlib) plotting_python ;;
    libopenmpi-dev) pkg-config --exists ompi-cxx && command -v mpirun ;;
    libmimalloc-dev) /sbin/ldconfig -p | grep -F libmimalloc.so ;;
    libclang-rt-19-dev) CXX=clang++-19 compiles '' -fsanitize=address ;;
    libc++-19-dev) CXX=clang++-19 has_header __config -stdlib=libc++ -c ;;
    libc++abi-19-dev) CXX=clang++-19 compiles '#include <cxxabi.h>' -stdlib=libc++ ;;
    llvm-19-dev) test -f "$(llvm-config-19 --includedir)/llvm/Support/Registry.h" ;;
    libclang-19-dev) test -f "$(llvm-config-19 --includedir)/clang/AST/ASTContext.h" ;;
    llvm-19) command -v llvm-symbolizer-19 ;;
    pocl-opencl-icd) has_device pocl || grep -rqs pocl /etc/OpenCL/vendors ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# try_to_install PACKAGE...
try_to_install() {
    local package missing=()
    for package; do
        is_present "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    if ! command -v apt-get >/dev/null; then
        say "Missing, and there is no apt here to install them: ${missing[*]}"
        return 1
    fi
    say "Installing through apt: ${missing[*]}"
    as_root apt-get -qq -o Acquire::Retries=1 update || return
    # Catch2's package changed its name with version 3.
    if apt-cache show libcatch2-dev 2>/dev/null | grep '^Package:' >/dev/null; then
        missing=("${missing[@]/#catch2/libcatch2-dev}")
    fi
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs the toolchain and any further packages, or ends the script.
require() {
    try_to_install g++ meson ninja-build pkg-config "$@" ||
        fail "Could not install the packages above. Install them and run this again."
}

# Runs the command, unless it has filled the folder before. Scripts that run at once take turns.
fill_once() ( # FOLDER COMMAND...
    mkdir -p "${1%/*}"
    exec 9>"$1.lock"
    flock 9
    [[ ! -f $1/.complete ]] || exit 0
    "${@:2}"
    touch "$1/.complete"
)

# conda_install PREFIX PACKAGE... It changes nothing outside the prefix, and runs once for each.
conda_install() {
    fill_once "$1" create_conda_prefix "$@" || exit
}

create_conda_prefix() { # PREFIX PACKAGE...
    command -v micromamba >/dev/null || fail "micromamba is needed to fetch from conda-forge: ${*:2}"
    say "Installing from conda-forge into $1: ${*:2}"
    # One at a time, since they share a cache.
    quietly flock "$(command -v micromamba)" \
        micromamba create -y -p "$1" --override-channels -c conda-forge "${@:2}" || exit
}
