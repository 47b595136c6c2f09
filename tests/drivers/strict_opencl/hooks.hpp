// The way in for every intercepted call: lock, count, fail if told to, then do the work.
#pragma once

#include "state.hpp"

#include <tuple>
#include <type_traits>

namespace strict {

enum class call_kind : std::uint8_t {
    infallible, ///< Retains, releases and frees.
    host_only,  ///< Can be made to fail, but works on a lost device.
    fallible,
    svm, ///< Fallible, and absent from a device without SVM.
};

/// Counts a call, and returns the error that it must fail with, if any.
cl_int admit(std::string_view function, call_kind kind);

inline void set_error(cl_int* out, cl_int code) {
    if (out != nullptr) {
        *out = code;
    }
}

/// Fails in the manner of an OpenCL function with this signature.
template <class Result, class... Args>
Result fail_with([[maybe_unused]] cl_int code, Args... args) {
    if constexpr (std::is_same_v<Result, cl_int>) {
        return code;
    } else {
        [[maybe_unused]] const auto last = std::get<sizeof...(Args) - 1>(std::tuple{args...});
        if constexpr (std::is_same_v<decltype(last), cl_int* const>) {
            set_error(last, code);
        }
        return Result();
    }
}

template <auto Slot>
using function_in = std::remove_cvref_t<decltype(std::declval<cl_icd_dispatch>().*Slot)>;

/// The name of the function in a slot of the dispatch table, once it is hooked.
template <auto Slot>
inline const char* name_of = nullptr;

/// Stands for the work of a call that the layer only counts.
inline constexpr std::nullptr_t pass_through = nullptr;

template <auto Slot, auto Work, call_kind Kind, class Function = function_in<Slot>>
struct hook;

template <auto Slot, auto Work, call_kind Kind, class Result, class... Args>
struct hook<Slot, Work, Kind, Result(CL_API_CALL*)(Args...)> {
    static void install(cl_icd_dispatch& table, const char* name) {
        name_of<Slot> = name;
        table.*Slot = enter;
    }

    static Result CL_API_CALL enter(Args... args) {
        const std::lock_guard lock{state().mutex};
        if (const cl_int error = admit(name_of<Slot>, Kind); error != CL_SUCCESS) {
            return fail_with<Result>(error, args...);
        }
        if constexpr (std::is_null_pointer_v<decltype(Work)>) {
            return unlocked([&] { return (driver().*Slot)(args...); });
        } else {
            return Work(args...);
        }
    }
};

/// Routes `function`, in the dispatch table named `table`, to `work`.
#define STRICT_HOOK(function, work, kind)                                                          \
    hook<&cl_icd_dispatch::function, work, call_kind::kind>::install(table, #function)

void hook_device(cl_icd_dispatch& table);
void hook_queues(cl_icd_dispatch& table);
void hook_events(cl_icd_dispatch& table);
void hook_svm_lifetime(cl_icd_dispatch& table);
void hook_svm_commands(cl_icd_dispatch& table);
void hook_kernels(cl_icd_dispatch& table);
void hook_buffer_objects(cl_icd_dispatch& table);
void hook_buffers(cl_icd_dispatch& table);
void hook_rect_commands(cl_icd_dispatch& table);

} // namespace strict
