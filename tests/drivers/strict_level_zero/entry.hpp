// The way in for every call: lock, count, fail if told to, then do the work.
#pragma once

#include <simulator/device.hpp>

#include <level_zero/ze_ddi.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace strict::level_zero {

enum class call_kind : std::uint8_t {
    infallible, ///< Destroys and frees.
    host_only,  ///< Can be made to fail, but works on a lost device.
    fallible,
};

enum class threads : std::uint8_t {
    many,
    one, ///< One at a time for each value of the first argument.
};

struct call_rules {
    const char* name = "";
    call_kind kind = call_kind::fallible;
    threads allowed = threads::many;
    std::uint32_t since = 0; ///< The minor version of the API that added it.
};

/// Thrown to end the call with `code`.
struct refusal {
    ze_result_t code;
};

/// The name of the call that this thread is in.
const char* this_call();

/// The minor version that the driver reports: the first device's, if the headers know it.
std::uint32_t api_minor_version();

/// Records a breach by this call, which goes on.
template <class... Parts>
void complain(breach_kind kind, const Parts&... parts) {
    report(kind, this_call(), ' ', parts...);
}

/// Records a breach by this call, and ends it.
template <class... Parts>
[[noreturn]] void refuse(ze_result_t code, breach_kind kind, const Parts&... parts) {
    complain(kind, parts...);
    throw refusal{code};
}

void require_version(std::uint32_t since, const char* feature);
void require_type(ze_structure_type_t given, ze_structure_type_t wanted);

/// Runs `work` under the driver's mutex.
ze_result_t run_call(const call_rules& rules, const void* subject,
                     const std::function<ze_result_t()>& work);

template <class First, class... Others>
const void* subject_of([[maybe_unused]] First first, Others... /*others*/) {
    if constexpr (std::is_pointer_v<First>) {
        return first;
    } else {
        return nullptr;
    }
}

/// Puts `Work` in a slot of a dispatch table. It returns a result, or nothing for success.
template <auto Work, class... Args>
void install(ze_result_t(ZE_APICALL*& slot)(Args...), const call_rules& given) {
    static call_rules rules;
    rules = given;
    slot = [](Args... args) {
        return run_call(rules, subject_of(args...), [&] {
            if constexpr (std::is_void_v<decltype(Work(args...))>) {
                Work(args...);
                return ZE_RESULT_SUCCESS;
            } else {
                return Work(args...);
            }
        });
    };
}

/// Answers a query that gives a count first, then as many items as there is room for.
template <class Item, class Describe>
void enumerate(std::size_t available, std::uint32_t* count, Item* items, Describe describe) {
    if (*count == 0 || *count > available) {
        const bool only_counting = *count == 0;
        *count = static_cast<std::uint32_t>(available);
        if (only_counting) {
            return;
        }
    }
    for (std::uint32_t index = 0; items != nullptr && index < *count; ++index) {
        describe(index, items[index]);
    }
}

/// Zeroes what a query fills in, and keeps what the caller set.
template <class Properties>
void clear(Properties& properties, ze_structure_type_t wanted) {
    require_type(properties.stype, wanted);
    void* const chain = properties.pNext;
    properties = {};
    properties.stype = wanted;
    properties.pNext = chain;
}

} // namespace strict::level_zero

// NOLINTBEGIN(bugprone-macro-parentheses): Table is a type
/// Defines the function through which the loader asks for one dispatch table. The body that follows
/// fills `table`.
#define STRICT_ZE_TABLE(Group, Table)                                                              \
    static void fill_##Table(Table& table, ze_api_version_t loader_version);                       \
    extern "C" ZE_DLLEXPORT ze_result_t ZE_APICALL zeGet##Group##ProcAddrTable(                    \
        ze_api_version_t version, Table* pDdiTable) {                                              \
        fill_##Table(*pDdiTable, version);                                                         \
        return ZE_RESULT_SUCCESS;                                                                  \
    }                                                                                              \
    static void fill_##Table(Table& table, [[maybe_unused]] ze_api_version_t loader_version)
// NOLINTEND(bugprone-macro-parentheses)

#define STRICT_ZE_CALL(Group, Name, work, kind, allowed)                                           \
    install<work>(table.pfn##Name, {"ze" #Group #Name, call_kind::kind, threads::allowed})

/// For a call added in API 1.`since`. Older headers and older loaders have no slot for it.
#define STRICT_ZE_NEWER_CALL(since, Group, Name, work, kind)                                       \
    [&](auto& newer) {                                                                             \
        if constexpr (requires { newer.pfn##Name; }) {                                             \
            if (ZE_MINOR_VERSION(loader_version) >= (since)) {                                     \
                install<work>(newer.pfn##Name,                                                     \
                              {"ze" #Group #Name, call_kind::kind, threads::many, since});         \
            }                                                                                      \
        }                                                                                          \
    }(table)
