#include "entry.hpp"

#include <unordered_set>

namespace strict::level_zero {
namespace {

thread_local const char* current_call = "";

/// Notes that a thread is in an object. That begins before the thread has the driver's mutex,
/// which would otherwise keep the threads apart.
class visit {
public:
    explicit visit(const void* subject) : subject_(subject) {
        if (subject_ != nullptr) {
            const std::lock_guard lock{visited().mutex};
            alone_ = !visited().subjects.contains(subject_);
            visited().subjects.insert(subject_);
        }
    }
    visit(const visit&) = delete;
    visit& operator=(const visit&) = delete;

    ~visit() {
        if (subject_ != nullptr) {
            const std::lock_guard lock{visited().mutex};
            visited().subjects.erase(visited().subjects.find(subject_));
        }
    }

    [[nodiscard]] bool alone() const { return alone_; }

private:
    struct visits {
        std::mutex mutex;
        std::unordered_multiset<const void*> subjects;
    };

    static visits& visited() { return immortal<visits>(); }

    const void* subject_;
    bool alone_ = true;
};

void admit(const call_rules& rules) {
    require_version(rules.since, "itself");
    if (rules.kind == call_kind::infallible) {
        return;
    }
    if (state().settings.lost && rules.kind == call_kind::fallible) {
        throw refusal{ZE_RESULT_ERROR_DEVICE_LOST};
    }
    if (const auto code = take_failure(rules.name, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                                       ZE_RESULT_ERROR_DEVICE_LOST)) {
        throw refusal{static_cast<ze_result_t>(*code)};
    }
}

} // namespace

const char* this_call() {
    return current_call;
}

std::uint32_t api_minor_version() {
    constexpr std::uint32_t of_headers = ZE_MINOR_VERSION(ZE_API_VERSION_CURRENT);
    return simulator::device_count() == 0
               ? of_headers
               : std::min(simulator::profile_of(0).api_minor_version, of_headers);
}

void require_version(std::uint32_t since, const char* feature) {
    if (since > api_minor_version()) {
        refuse(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, breach_kind::unsupported, "needs API 1.", since,
               " for ", feature, ", and the driver has 1.", api_minor_version());
    }
}

void require_type(ze_structure_type_t given, ze_structure_type_t wanted) {
    if (given != wanted) {
        refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, breach_kind::invalid_call,
               "was given a structure of type ", given, " instead of ", wanted);
    }
}

ze_result_t run_call(const call_rules& rules, const void* subject,
                     const std::function<ze_result_t()>& work) {
    std::optional<visit> inside{rules.allowed == threads::one ? subject : nullptr};
    const std::lock_guard lock{state().mutex};
    current_call = rules.name;
    count_call(rules.name);
    if (!inside->alone()) {
        complain(breach_kind::concurrent_call, "entered ", subject, " beside another thread");
    }
    ze_result_t result = ZE_RESULT_SUCCESS;
    try {
        admit(rules);
        result = work();
    } catch (const refusal& refused) {
        result = refused.code;
    }
    inside.reset(); // Before a destroyed handle can be given out again.
    return result;
}

} // namespace strict::level_zero
