# shellcheck shell=bash
# The stage that checks the documentation.

stage_manual() {
    CXX=clang++-19 scripts/check-manual
    scripts/docs
}
