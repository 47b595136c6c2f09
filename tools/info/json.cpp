// docs/tools.md describes these keys, and scripts depend on them.
#include "report.hpp"

#include <json/value.h>
#include <json/writer.h>
#include <umem/version.hpp>

namespace info {
namespace {

using Json::Value;

Value object(std::initializer_list<std::pair<const char*, Value>> members) {
    Value made(Json::objectValue);
    for (const auto& [key, value] : members) {
        made[key] = value;
    }
    return made;
}

Value text_or_null(const std::string& text) {
    return text.empty() ? Value() : Value(text);
}

Value to_json(int number) {
    return number;
}
Value to_json(const stores_seen& seen);
Value to_json(const timings& times);
Value to_json(const recommendation& advice);
Value to_json(const policy_findings& policy);
Value to_json(const device_report& device);
Value to_json(const backend_report& backend);

template <class T>
Value to_json(const std::optional<T>& value) {
    return value ? to_json(*value) : Value();
}

Value array_of(const auto& items) {
    Value made(Json::arrayValue);
    for (const auto& item : items) {
        made.append(to_json(item));
    }
    return made;
}

Value to_json(const stores_seen& seen) {
    return object({{"device_saw", array_of(seen.device_saw)},
                   {"host_read", array_of(seen.host_read)},
                   {"right", seen.is_right()}});
}

Value to_json(const timings& times) {
    return object({{"allocate_and_free_ns", times.allocate_and_free},
                   {"small_round_trip_ns", times.small_trip},
                   {"large_round_trip_ns", times.large_trip},
                   {"large_kernel_ns", times.large_kernel},
                   {"kernel_gb_per_s", times.kernel_gigabytes_per_second()},
                   {"small_bytes", Json::UInt64{small_bytes}},
                   {"large_bytes", Json::UInt64{times.large_bytes}}});
}

Value to_json(const recommendation& advice) {
    return object({{"policy", advice.policy}, {"reason", advice.reason}});
}

Value to_json(const umem::zero_copy_decision& decision) {
    return object({{"on", decision.on}, {"reason", decision.reason}});
}

Value to_json(const policy_findings& policy) {
    const umem::result<umem::memory_plan>& plan = policy.offer.plan;
    return object({{"name", policy.offer.label},
                   {"works", bool(plan)},
                   {"reason", plan ? plan.value().reason : plan.error().message()},
                   {"one_address", policy.has_one_address()},
                   {"changes_hands", plan && plan.value().changes_hands},
                   {"check", to_json(policy.check)},
                   {"bench", to_json(policy.bench)},
                   {"same_as", text_or_null(policy.same_as)},
                   {"error", text_or_null(policy.error)}});
}

Value to_json(const device_report& device) {
    const auto& offered = device.offered;
    Value without_umem = to_json(device.without_umem);
    if (device.without_umem) {
        without_umem["memory"] = device.plain_memory;
    }
    return object(
        {{"index", Json::UInt64{device.index}},
         {"name", device.name},
         {"platform", text_or_null(device.platform)},
         {"error", text_or_null(device.error)},
         {"integrated", offered ? offered->integrated : Value()},
         {"total_bytes", offered ? Json::UInt64{offered->total_bytes} : Value()},
         {"max_allocation_bytes", offered ? Json::UInt64{offered->max_allocation_bytes} : Value()},
         {"zero_copy", offered ? to_json(device.zero_copy) : Value()},
         {"zero_copy_if_forced", offered ? to_json(device.zero_copy_if_forced) : Value()},
         {"policies", array_of(device.policies)},
         {"without_umem", without_umem},
         {"recommendation", to_json(device.recommended)}});
}

Value to_json(const backend_report& backend) {
    return object({{"name", backend.id},
                   {"note", text_or_null(backend.note)},
                   {"devices", array_of(backend.devices)}});
}

} // namespace

std::string as_json(const report& found) {
    Json::StreamWriterBuilder style;
    style["indentation"] = "  ";
    style["enableYAMLCompatibility"] = true; // No space before a colon.
    style["precision"] = 10;
    return Json::writeString(
               style, object({{"version", UMEM_VERSION_STRING}, {"backends", array_of(found)}})) +
           "\n";
}

} // namespace info
