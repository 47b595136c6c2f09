#include "report.hpp"
#include "text.hpp"

#include <umem/version.hpp>

namespace info {
namespace {

std::string size_text(std::size_t bytes) {
    constexpr std::size_t mib = 1U << 20U;
    constexpr std::size_t gib = 1U << 30U;
    return bytes < gib ? std::to_string(bytes / mib) + " MiB"
                       : figure(static_cast<double>(bytes) / gib) + " GiB";
}

/// The library's refusal names the policy and the device, which the table has said already.
std::string what_it_needs(const std::string& refusal) {
    const std::size_t start = refusal.find("needs ");
    const std::size_t end = refusal.find(", which ");
    return start < end && end != std::string::npos ? refusal.substr(start, end - start) : refusal;
}

std::string host_access(const policy_findings& policy) {
    const umem::memory_plan& plan = policy.offer.plan.value();
    if (umem::is_device_only(plan.kind)) {
        return "by copies";
    }
    return plan.changes_hands ? "after a wait" : "at any time";
}

std::string policy_table(const device_report& device) {
    std::vector<row> rows{{"Policy", "Works", "Host access", "Memory"}};
    for (const policy_findings& policy : device.policies) {
        const auto& [label, asked, plan] = policy.offer;
        rows.push_back(plan ? row{label, "yes", host_access(policy), describe(plan.value().kind)}
                            : row{label, "no", what_it_needs(plan.error().message())});
    }
    std::string zero_copy = "Z" + device.zero_copy.reason.substr(1) + ".";
    if (device.zero_copy_if_forced.on && !device.zero_copy.on) {
        zero_copy += " Forcing it would work.";
    }
    return columns(rows) + "\n" + paragraph(zero_copy);
}

row check_row(const std::string& name, const stores_seen& seen) {
    const auto listed = [](const three_ints& values) {
        return std::to_string(values[0]) + ", " + std::to_string(values[1]) + ", " +
               std::to_string(values[2]);
    };
    return {name, listed(seen.device_saw), listed(seen.host_read),
            seen.is_right() ? "right" : "WRONG"};
}

std::string check_table(const device_report& device) {
    std::vector<row> rows{{"Memory", "Device saw", "Host read", "Result"}};
    if (device.without_umem) {
        rows.push_back(check_row("Without umem: " + device.plain_memory, *device.without_umem));
    }
    for (const policy_findings& policy : device.policies) {
        if (policy.check) {
            rows.push_back(check_row(policy.offer.label, *policy.check));
        }
    }
    if (rows.size() == 1) {
        return "";
    }
    return "\n" +
           paragraph("Lost stores. The host stores 1, 2 and 3, with a launch and a wait after "
                     "each. The second kernel adds 100.") +
           "\n" + columns(rows);
}

std::string time_text(double nanoseconds) {
    if (nanoseconds < 1e3) {
        return figure(nanoseconds) + " ns";
    }
    return nanoseconds < 1e6 ? figure(nanoseconds / 1e3) + " us"
                             : figure(nanoseconds / 1e6) + " ms";
}

std::string bench_table(const device_report& device) {
    std::vector<row> rows;
    for (const policy_findings& policy : device.policies) {
        if (!policy.bench) {
            continue;
        }
        const timings& times = *policy.bench;
        if (rows.empty()) {
            rows.push_back({"Policy", "Allocate+free", "4 KiB trip",
                            size_text(times.large_bytes) + " trip", "Kernel bandwidth"});
        }
        const std::string name = policy.offer.label + (policy.has_one_address() ? "" : " *");
        rows.push_back(policy.same_as.empty()
                           ? row{name, time_text(times.allocate_and_free),
                                 time_text(times.small_trip), time_text(times.large_trip),
                                 figure(times.kernel_gigabytes_per_second()) + " GB/s"}
                           : row{name, "the same memory as " + policy.same_as});
    }
    if (rows.empty()) {
        return "";
    }
    std::string text = "\n" +
                       paragraph("Speed. In a trip the host writes a block, a kernel updates it "
                                 "and the host reads it. A policy marked * needs explicit copies, "
                                 "which its trips include.") +
                       "\n" + columns(rows);
    if (const auto& advice = device.recommended) {
        text += "\n" + paragraph("Recommended: " + advice->policy + ". " + advice->reason);
    }
    return text;
}

std::string errors_of(const device_report& device) {
    std::string text = device.error.empty() ? "" : paragraph("Error: " + device.error);
    for (const policy_findings& policy : device.policies) {
        if (!policy.error.empty()) {
            text += paragraph("Error with " + policy.offer.label + ": " + policy.error);
        }
    }
    return text.empty() ? text : "\n" + text;
}

std::string device_section(const std::string& backend, const device_report& device) {
    std::string text =
        "\n" + backend + " device " + std::to_string(device.index) + ": " + device.name + "\n";
    if (const auto& offered = device.offered) {
        text += paragraph((device.platform.empty() ? "" : device.platform + ", ") +
                          (offered->integrated ? "integrated, " : "discrete, ") +
                          size_text(offered->total_bytes) + ", at most " +
                          size_text(offered->max_allocation_bytes) + " in one allocation");
        text += "\n" + policy_table(device) + check_table(device) + bench_table(device);
    }
    return text + errors_of(device);
}

} // namespace

std::string as_table(const report& found) {
    std::string text = "umem " UMEM_VERSION_STRING "\n";
    for (const backend_report& backend : found) {
        if (!backend.note.empty()) {
            text += "\n" + backend.name + "\n" + paragraph(backend.note);
        }
        for (const device_report& device : backend.devices) {
            text += device_section(backend.name, device);
        }
    }
    return text;
}

} // namespace info
