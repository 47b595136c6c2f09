// Kernels: which allocations each is given, and what it sees while it runs.
#include "address_book.hpp"
#include "driver_command.hpp"
#include "hooks.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace strict {
namespace {

struct kernel_pointers {
    std::map<cl_uint, const void*> arguments;
    std::vector<const void*> declared;
};

/// An entry outlives its kernel, until the driver reuses the handle.
auto& kernels() {
    return immortal<std::unordered_map<cl_kernel, kernel_pointers>>();
}

class launch {
public:
    explicit launch(std::set<allocation_ptr> given) : given_{std::move(given)} {}

    void judge(const moment& now) {
        for (const allocation_ptr& used : given_) {
            used->rules.use(now, access::unknown);
            if (used->rules.read_mapped(now)) {
                must_not_change_[used] = {};
            }
        }
    }

    cl_int run(const std::function<cl_int()>& run_on_driver) {
        for (auto& [used, before] : must_not_change_) {
            before.assign(used->device_bytes().begin(), used->device_bytes().end());
        }
        const auto views = choose_views();
        for (const auto& [reached, seen] : views) {
            reached->begin_kernel(seen);
        }
        const cl_int status = run_on_driver();
        for (const auto& [reached, seen] : views) {
            reached->end_kernel(seen);
        }
        for (const auto& [used, before] : must_not_change_) {
            if (!std::ranges::equal(before, used->device_bytes())) {
                report(breach_kind::use_while_mapped, "a kernel wrote to ", used->rules.subject(),
                       ", which is mapped for reading");
            }
        }
        return status;
    }

private:
    /// The device copy of each allocation it was given, and a decoy for others that those point to.
    [[nodiscard]] std::map<allocation_ptr, view> choose_views() const {
        std::map<allocation_ptr, view> views;
        for (const allocation_ptr& used : given_) {
            views[used] = view::device;
            for (const void* pointer : used->stored_pointers()) {
                if (const allocation_ptr target = find_allocation(pointer)) {
                    views.try_emplace(target, view::decoy);
                }
            }
        }
        return views;
    }

    std::set<allocation_ptr> given_;
    std::map<allocation_ptr, std::vector<std::byte>> must_not_change_;
};

cl_kernel create_kernel(cl_program program, const char* name, cl_int* error) {
    cl_kernel kernel = driver().clCreateKernel(program, name, error);
    kernels().erase(kernel);
    return kernel;
}

cl_int create_kernels(cl_program program, cl_uint capacity, cl_kernel* created,
                      cl_uint* count_out) {
    cl_uint count = 0;
    const cl_int status = driver().clCreateKernelsInProgram(program, capacity, created, &count);
    for (cl_uint i = 0; status == CL_SUCCESS && created != nullptr && i < count; ++i) {
        kernels().erase(created[i]);
    }
    if (count_out != nullptr) {
        *count_out = count;
    }
    return status;
}

cl_kernel clone_kernel(cl_kernel original, cl_int* error) {
    cl_kernel clone = driver().clCloneKernel(original, error);
    if (clone != nullptr) {
        kernels()[clone] = kernels()[original];
    }
    return clone;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
    const cl_int status = driver().clSetKernelArg(kernel, index, size, value);
    if (status == CL_SUCCESS) {
        kernels()[kernel].arguments.erase(index);
    }
    return status;
}

cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void* pointer) {
    const cl_int status = driver().clSetKernelArgSVMPointer(kernel, index, pointer);
    if (status == CL_SUCCESS) {
        kernels()[kernel].arguments[index] = pointer;
    }
    return status;
}

cl_int set_exec_info(cl_kernel kernel, cl_kernel_exec_info name, std::size_t size,
                     const void* value) {
    if (kernel == nullptr) {
        return CL_INVALID_KERNEL;
    }
    if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && value != nullptr) {
        return *static_cast<const cl_bool*>(value) == CL_FALSE ? CL_SUCCESS : CL_INVALID_OPERATION;
    }
    if (name != CL_KERNEL_EXEC_INFO_SVM_PTRS || size % sizeof(void*) != 0 ||
        (value == nullptr && size != 0)) {
        return CL_INVALID_VALUE;
    }
    const auto* const first = static_cast<const void* const*>(value);
    kernels()[kernel].declared.assign(first, first + (size / sizeof(void*)));
    return CL_SUCCESS;
}

cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                      const std::size_t* offset, const std::size_t* global,
                      const std::size_t* local, cl_uint wait_count, const cl_event* wait_list,
                      cl_event* event) {
    const request asked{
        "clEnqueueNDRangeKernel", CL_COMMAND_NDRANGE_KERNEL, queue, wait_count, wait_list, event};
    std::vector<const void*> pointers = kernels()[kernel].declared;
    for (const auto& [index, pointer] : kernels()[kernel].arguments) {
        pointers.push_back(pointer);
    }
    std::erase(pointers, nullptr);
    std::set<allocation_ptr> given;
    for (const void* pointer : pointers) {
        const region found = require_region(asked.call, pointer, 0);
        if (!found) {
            return CL_INVALID_KERNEL_ARGS;
        }
        given.insert(found.owner);
    }
    const auto started = std::make_shared<launch>(given);
    return enqueue_on_driver(
        asked,
        {.uses = {given.begin(), given.end()},
         .judge = [started](const moment& now) { started->judge(now); }},
        [&](const cl_event* gate, cl_event* done) {
            return driver().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                   1, gate, done);
        },
        [started](const std::function<cl_int()>& run) { return started->run(run); });
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                    const cl_event* wait_list, cl_event* event) {
    const std::size_t one = 1;
    return enqueue_kernel(queue, kernel, 1, nullptr, &one, &one, wait_count, wait_list, event);
}

} // namespace

void hook_kernels(cl_icd_dispatch& table) {
    STRICT_HOOK(clCreateKernel, create_kernel, fallible);
    STRICT_HOOK(clCreateKernelsInProgram, create_kernels, fallible);
    STRICT_HOOK(clCloneKernel, clone_kernel, fallible);
    STRICT_HOOK(clGetKernelInfo, pass_through, fallible);
    STRICT_HOOK(clRetainKernel, pass_through, infallible);
    STRICT_HOOK(clReleaseKernel, pass_through, infallible);
    STRICT_HOOK(clSetKernelArg, set_argument, fallible);
    STRICT_HOOK(clSetKernelArgSVMPointer, set_svm_argument, svm);
    STRICT_HOOK(clSetKernelExecInfo, set_exec_info, svm);
    STRICT_HOOK(clEnqueueNDRangeKernel, enqueue_kernel, fallible);
    STRICT_HOOK(clEnqueueTask, enqueue_task, fallible);
}

} // namespace strict
