// umem-info: what umem can do on this machine's devices. See docs/tools.md.
#include "survey.hpp"

#include <umem/version.hpp>

#include <cstdio>

namespace info {
namespace {

enum exit_status { all_well, lost_store, bad_usage, could_not_run };

exit_status complain(exit_status status, const char* text) {
    std::fprintf(stderr, "umem-info: %s\n", text);
    return status;
}

exit_status print(const std::string& text) {
    return std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0
               ? all_well
               : complain(could_not_run, "could not write the output");
}

/// For a run with --check or --bench. A device that umem cannot use at all fails nothing.
exit_status judge(const report& found) {
    bool ran = false;
    bool failed = false;
    for (const backend_report& backend : found) {
        for (const device_report& device : backend.devices) {
            failed = failed || (device.offered && !device.error.empty());
            for (const policy_findings& policy : device.policies) {
                if (policy.lost_a_store()) {
                    return complain(lost_store, "umem LOST A STORE");
                }
                ran = ran || policy.check || policy.bench;
                failed = failed || !policy.error.empty();
            }
        }
    }
    if (failed) {
        return complain(could_not_run, "not everything could be run; the report has the errors");
    }
    return ran ? all_well : complain(could_not_run, "there is no device to run on");
}

exit_status run(const options& chosen) {
    if (chosen.help || chosen.version) {
        return print(chosen.help ? help_text : "umem-info " UMEM_VERSION_STRING "\n");
    }
    const report found = survey(chosen);
    const exit_status printed = print(chosen.json ? as_json(found) : as_table(found));
    const exit_status verdict = chosen.check || chosen.bench ? judge(found) : all_well;
    return verdict != all_well ? verdict : printed;
}

} // namespace
} // namespace info

int main(int argc, char** argv) try {
    return info::run(info::parse_options({argv + 1, argv + argc}));
} catch (const info::usage_error& mistake) {
    return info::complain(info::bad_usage, mistake.what());
} catch (const std::exception& failure) {
    return info::complain(info::could_not_run, failure.what());
}
