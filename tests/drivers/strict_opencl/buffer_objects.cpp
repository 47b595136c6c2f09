#include "buffer_objects.hpp"

#include "handle_table.hpp"
#include "hooks.hpp"

#include <algorithm>
#include <bit>

namespace strict {
namespace {

struct buffer_book {
    handle_table<cl_mem, region, &counters::live_buffers> handles;
    std::map<cl_mem, byte_range> lent; ///< The addresses of each CL_MEM_USE_HOST_PTR buffer.
};

buffer_book& book() {
    return immortal<buffer_book>();
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* pointer,
                     cl_int* error) {
    const char* const call = "clCreateBuffer";
    const bool lends = (flags & CL_MEM_USE_HOST_PTR) != 0;
    const byte_range addresses{std::bit_cast<std::uintptr_t>(pointer), size};
    region svm;
    if (lends && in_svm_space(pointer)) {
        svm = require_region(call, pointer, size);
        if (!svm) {
            return fail_with<cl_mem>(CL_INVALID_BUFFER_SIZE, error);
        }
        if (svm.owner->context != context) {
            report(breach_kind::wrong_context, call, " uses ", svm.owner->rules.subject(),
                   " in another context");
            return fail_with<cl_mem>(CL_INVALID_CONTEXT, error);
        }
    }
    // Over SVM, the driver supplies only the handle.
    cl_mem made = svm ? driver().clCreateBuffer(context, CL_MEM_READ_WRITE, 1, nullptr, error)
                      : driver().clCreateBuffer(context, flags, size, pointer, error);
    if (made == nullptr) {
        return nullptr;
    }
    if (lends) {
        if (std::any_of(book().lent.begin(), book().lent.end(),
                        [&](const auto& other) { return other.second.overlaps(addresses); })) {
            report(breach_kind::overlapping_buffers, call, " uses the ", size, " bytes at ",
                   pointer, ", some of which another buffer has");
        }
        book().lent[made] = addresses;
    }
    if (svm) {
        ++svm.owner->buffers;
    }
    book().handles.add(made, svm);
    return made;
}

cl_int retain_buffer(cl_mem buffer) {
    return book().handles.retain("clRetainMemObject", buffer) ? driver().clRetainMemObject(buffer)
                                                              : CL_INVALID_MEM_OBJECT;
}

cl_int release_buffer(cl_mem buffer) {
    const char* const call = "clReleaseMemObject";
    const auto* const found = book().handles.find(call, buffer);
    if (found == nullptr) {
        return CL_INVALID_MEM_OBJECT;
    }
    if (found->references == 1) {
        book().lent.erase(buffer);
        if (found->object) {
            --found->object.owner->buffers;
        }
    }
    book().handles.release(call, buffer);
    return unlocked([&] { return driver().clReleaseMemObject(buffer); });
}

} // namespace

region svm_behind(const char* call, cl_mem buffer) {
    const auto* const found = book().handles.find(call, buffer);
    return found != nullptr ? found->object : region{};
}

void hook_buffer_objects(cl_icd_dispatch& table) {
    STRICT_HOOK(clCreateBuffer, create_buffer, fallible);
    STRICT_HOOK(clGetMemObjectInfo, pass_through, fallible);
    STRICT_HOOK(clRetainMemObject, retain_buffer, infallible);
    STRICT_HOOK(clReleaseMemObject, release_buffer, infallible);
}

} // namespace strict
