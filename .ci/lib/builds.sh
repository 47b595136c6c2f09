# shellcheck shell=bash
# The builds that the stages share, and what they are built against.
#   UMEM_DEBIAN_SUITE  where the newer Level Zero and HIP headers come from (default: trixie)

# shellcheck source=scripts/lib/backends.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/backends.sh"

main_build_dir=$build_dir
drivers_dir=$main_build_dir/drivers
debian_suite=${UMEM_DEBIAN_SUITE:-trixie}
newer_dir=$drivers_dir/debian-$debian_suite
# shellcheck disable=SC2034 # the stages use it
newer_headers=$newer_dir/usr/include
newer_loader=$drivers_dir/level-zero/lib/libze_loader.so.1

# Compiling is most of the time, so every build is a unity build with no debug information, and
# most are not optimised. A stage has its build to itself until it ends, or uses another.
use_build() { # NAME [MESON OPTIONS...]
    build_dir=$main_build_dir/ci-$1
    export UMEM_BUILD_DIR=$build_dir
    shift
    mkdir -p "$main_build_dir"
    exec 8>"$build_dir.lock"
    flock 8
    configure -Ddebug=false -Dunity=on -Dunity_size=32 "$@"
}

# clang builds the suites in half of g++'s time. The gcc stage has g++ read them too.
use_test_build() {
    use_clang_build tests -Doptimization=0
}

use_clang_build() { # NAME [MESON OPTIONS...]
    CXX=clang++-19 use_build "$@" -Dtests=enabled
}

# Unpacks the headers into $newer_headers, from the machine's own Debian mirror. apt keeps its
# lists beside them, so the system stays as it is.
fetch_newer_headers() {
    fill_once "$newer_dir" unpack_newer_headers
}

unpack_newer_headers() {
    local mirror package
    # shellcheck disable=SC2016 # apt expands it
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' |
        sort -u | sed -n 1p) || fail "apt has no Debian mirror to fetch newer headers from."
    say "Fetching Level Zero's and HIP's headers from Debian $debian_suite"
    rm -rf "$newer_dir"
    mkdir -p "$newer_dir"/{lists/partial,cache}
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $debian_suite main" \
        >"$newer_dir/sources.list"
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$newer_dir/sources.list"
        -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$newer_dir/lists"
        -o Dir::State::Status=/dev/null -o "Dir::Cache=$newer_dir/cache")
    quietly "${apt[@]}" update
    (cd "$newer_dir" && quietly "${apt[@]}" download libze-dev libamdhip64-dev)
    for package in "$newer_dir"/*.deb; do
        dpkg-deb --extract "$package" "$newer_dir"
    done
}

fetch_newer_loader() {
    conda_install "${newer_loader%/lib/*}" level-zero
}
