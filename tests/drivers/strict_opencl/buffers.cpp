// Commands on cl_mem objects, and native kernels. The layer orders and counts them, but has no
// rules for their memory.
#include "buffer_objects.hpp"
#include "driver_command.hpp"
#include "hooks.hpp"

#include <utility>

namespace strict {
namespace {

enum class blocking_flag : std::uint8_t { absent, third_argument };

/// The driver has no memory behind such a buffer, so only the layer's own commands work on it.
template <class Argument>
bool is_buffer_over_svm(const char* call, Argument argument) {
    if constexpr (std::is_same_v<Argument, cl_mem>) {
        return static_cast<bool>(svm_behind(call, argument));
    }
    return false;
}

template <auto Slot, cl_command_type Type, blocking_flag Flag, class Function = function_in<Slot>>
struct forwarded;

template <auto Slot, cl_command_type Type, blocking_flag Flag, class Result, class... Args>
struct forwarded<Slot, Type, Flag, Result(CL_API_CALL*)(Args...)> {
    /// Only a map returns something else, and it has one more argument, for the error.
    static constexpr bool returns_status = std::is_same_v<Result, cl_int>;
    static constexpr std::size_t wait_count_at = sizeof...(Args) - (returns_status ? 3 : 4);

    static Result work(Args... given) {
        if ((is_buffer_over_svm(name_of<Slot>, given) || ...)) {
            return fail_with<Result>(CL_INVALID_OPERATION, given...);
        }
        std::tuple args{given...};
        auto& wait_count = std::get<wait_count_at>(args);
        auto& wait_list = std::get<wait_count_at + 1>(args);
        auto& event = std::get<wait_count_at + 2>(args);
        request asked{name_of<Slot>, Type, std::get<0>(args), wait_count, wait_list, event};
        if constexpr (Flag == blocking_flag::third_argument) {
            asked.blocking = std::exchange(std::get<2>(args), CL_FALSE) != CL_FALSE;
        }

        Result result{};
        const cl_int status =
            enqueue_on_driver(asked, {}, [&](const cl_event* gate, cl_event* done) {
                std::tie(wait_count, wait_list, event) = std::tuple{1U, gate, done};
                cl_int error = CL_SUCCESS;
                if constexpr (returns_status) {
                    error = std::apply(driver().*Slot, args);
                } else {
                    std::get<cl_int*>(args) = &error;
                    result = std::apply(driver().*Slot, args);
                }
                return error;
            });
        const auto failure = fail_with<Result>(status, given...); // Also passes on CL_SUCCESS.
        return status == CL_SUCCESS ? result : failure;
    }
};

/// For commands that umem has no use for. Passed on, they would hand the driver the layer's events.
template <class Result, class... Args>
void refuse(Result(CL_API_CALL*& slot)(Args...)) {
    slot = [](Args... args) { return fail_with<Result>(CL_INVALID_OPERATION, args...); };
}

} // namespace

#define STRICT_FORWARD(function, type, flag)                                                       \
    STRICT_HOOK(function,                                                                          \
                (forwarded<&cl_icd_dispatch::function, type, blocking_flag::flag>::work),          \
                fallible)

void hook_buffers(cl_icd_dispatch& table) {
    STRICT_FORWARD(clEnqueueReadBuffer, CL_COMMAND_READ_BUFFER, third_argument);
    STRICT_FORWARD(clEnqueueWriteBuffer, CL_COMMAND_WRITE_BUFFER, third_argument);
    STRICT_FORWARD(clEnqueueMapBuffer, CL_COMMAND_MAP_BUFFER, third_argument);
    STRICT_FORWARD(clEnqueueUnmapMemObject, CL_COMMAND_UNMAP_MEM_OBJECT, absent);
    STRICT_FORWARD(clEnqueueCopyBuffer, CL_COMMAND_COPY_BUFFER, absent);
    STRICT_FORWARD(clEnqueueMigrateMemObjects, CL_COMMAND_MIGRATE_MEM_OBJECTS, absent);
    STRICT_FORWARD(clEnqueueNativeKernel, CL_COMMAND_NATIVE_KERNEL, absent);

    refuse(table.clEnqueueReadImage);
    refuse(table.clEnqueueWriteImage);
    refuse(table.clEnqueueCopyImage);
    refuse(table.clEnqueueFillImage);
    refuse(table.clEnqueueMapImage);
    refuse(table.clEnqueueCopyImageToBuffer);
    refuse(table.clEnqueueCopyBufferToImage);
}

} // namespace strict
