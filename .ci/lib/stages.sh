# shellcheck shell=bash
# The stages, and which of them may run at once.

# shellcheck source=.ci/lib/test-stages.sh
source "$(dirname "${BASH_SOURCE[0]}")/test-stages.sh"
# shellcheck source=.ci/lib/source-stages.sh
source "$(dirname "${BASH_SOURCE[0]}")/source-stages.sh"
# shellcheck source=.ci/lib/package-stages.sh
source "$(dirname "${BASH_SOURCE[0]}")/package-stages.sh"

# shellcheck disable=SC2034 # .ci/run uses it
default_stages=(tests pocl7 intel loader benchmarks isolation asan demo tsan format shell planted
    manual nvidia gcc headers tidy info install)

# A lane runs its stages in turn. Any stage that is not named here is in `tests`, the longest.
lane_of() { # STAGE
    case $1 in
    pocl7 | intel) echo drivers ;;
    asan* | demo) echo asan ;;
    tsan*) echo tsan ;;
    format | shell | planted | manual | nvidia | gcc | headers | tidy) echo spare ;;
    *) echo tests ;;
    esac
}

# Running tests come first, since they often sleep, and then the longest lane's builds. The lane
# `spare` runs no tests, and fills the time that is left.
set_priority_for() { # LANE
    case $1 in
    tests) export UMEM_BUILD_NICENESS=8 ;;
    spare) chrt --idle --pid 0 $$ || renice -n 19 -p $$ ;;
    *) export UMEM_BUILD_NICENESS=19 ;;
    esac
}
