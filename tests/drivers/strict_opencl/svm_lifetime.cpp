// Allocating and freeing SVM.
#include "address_book.hpp"
#include "hooks.hpp"
#include "queues.hpp"

#include <bit>

namespace strict {
namespace {

void stay_while_held() {
    ++layer().held_allocations;
    sleep_until(layer().let_go, [] { return !layer().holds_allocations; });
    --layer().held_allocations;
}

void* svm_alloc(cl_context context, cl_svm_mem_flags flags, std::size_t size, cl_uint alignment) {
    stay_while_held();
    const device_settings& settings = state().settings;
    const bool valid_flags = flags == 0 || flags == CL_MEM_READ_WRITE ||
                             flags == CL_MEM_READ_ONLY || flags == CL_MEM_WRITE_ONLY;
    const bool valid_alignment =
        alignment == 0 || (std::has_single_bit(alignment) && alignment <= largest_type());
    if (context == nullptr || !valid_flags || !valid_alignment || size == 0 ||
        size > settings.max_alloc_size ||
        state().counts.live_bytes + size > settings.memory_limit) {
        return nullptr;
    }
    const allocation_ptr created = create_allocation(context, size);
    return created ? created->base() : nullptr;
}

allocation_ptr require_base(const char* call, const void* pointer) {
    allocation_ptr target = find_allocation(pointer);
    if (!target || target->base() != pointer || target->freed) {
        report(breach_kind::bad_free, call, " frees ", pointer,
               ", which is not the base of a live allocation");
        return nullptr;
    }
    return target;
}

void require_freeable(const char* call, const allocation& target) {
    if (target.has_closed_pages()) { // A real driver would hand them out again as they are.
        report(breach_kind::invalid_call, call, " frees ", target.rules.subject(),
               ", which has closed pages");
    }
    if (target.buffers != 0) {
        report(breach_kind::free_with_buffer, call, " frees ", target.rules.subject(),
               ", which still has a buffer");
    }
}

void svm_free(cl_context context, void* pointer) {
    stay_while_held();
    const char* const call = "clSVMFree";
    const allocation_ptr target = pointer != nullptr ? require_base(call, pointer) : nullptr;
    if (!target) {
        return;
    }
    if (target->context != context) {
        report(breach_kind::wrong_context, call, " frees ", target->rules.subject(),
               " in another context");
        return;
    }
    require_freeable(call, *target);
    // The commands still to come are reported here, and not again as uses after free.
    if (target->unjudged_commands != 0) {
        report(breach_kind::free_in_use, call, " frees ", target->rules.subject(),
               ", which a command behind a user event uses");
    } else {
        target->rules.free({call, history{}, {}});
    }
    remove_allocation(*target);
}

operation free_operation(const std::vector<allocation_ptr>& targets) {
    return {.uses = targets,
            .judge =
                [targets](const moment& now) {
                    for (const allocation_ptr& target : targets) {
                        require_freeable(now.call, *target);
                        target->rules.free(now);
                        target->freed = true;
                    }
                },
            .run =
                [targets] {
                    for (const allocation_ptr& target : targets) {
                        remove_allocation(*target);
                    }
                    return CL_COMPLETE;
                }};
}

cl_int enqueue_free(cl_command_queue queue, cl_uint count, void** pointers,
                    void(CL_CALLBACK* replacement)(cl_command_queue, cl_uint, void**, void*),
                    void* data, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
    const request asked{"clEnqueueSVMFree", CL_COMMAND_SVM_FREE, queue,
                        wait_count,         wait_list,           event};
    if ((count == 0) != (pointers == nullptr)) {
        return CL_INVALID_VALUE;
    }
    std::vector<void*> listed(pointers, pointers + count);
    if (replacement != nullptr) {
        const auto run = [=]() mutable {
            run_callback([&] { replacement(queue, count, listed.data(), data); });
            return CL_COMPLETE;
        };
        return enqueue(asked, {.run = run, .calls_host = true});
    }
    std::erase(listed, nullptr);
    std::vector<allocation_ptr> targets;
    for (const void* pointer : listed) {
        targets.push_back(require_base(asked.call, pointer));
        if (!targets.back()) {
            return CL_INVALID_VALUE;
        }
    }
    return enqueue(asked, free_operation(targets));
}

} // namespace

void hook_svm_lifetime(cl_icd_dispatch& table) {
    STRICT_HOOK(clSVMAlloc, svm_alloc, svm);
    STRICT_HOOK(clSVMFree, svm_free, infallible);
    STRICT_HOOK(clEnqueueSVMFree, enqueue_free, svm);
}

} // namespace strict
