#include "queues.hpp"

#include "events.hpp"
#include "handle_table.hpp"
#include "hooks.hpp"
#include "query.hpp"
#include "queue_order.hpp"

namespace strict {
namespace {

struct queue_record {
    cl_context context;
    cl_command_queue_properties properties;
    std::shared_ptr<queue_progress> progress;
    queue_order order;
};

auto& queues() {
    return immortal<handle_table<cl_command_queue, queue_record, &counters::live_queues>>();
}

cl_int gather_wait_list(const request& asked, const queue_record& queue,
                        std::vector<command_ptr>& awaited) {
    if ((asked.wait_count == 0) != (asked.wait_list == nullptr)) {
        return CL_INVALID_EVENT_WAIT_LIST;
    }
    for (cl_event event : std::span{asked.wait_list, asked.wait_count}) {
        const command_ptr earlier = find_event(asked.call, event);
        if (!earlier) {
            return CL_INVALID_EVENT_WAIT_LIST;
        }
        if (earlier->origin().context != queue.context) {
            report(breach_kind::wrong_context, asked.call, " waits on an event of another context");
            return CL_INVALID_CONTEXT;
        }
        if (earlier->origin().queue != queue.progress && !earlier->flushed()) {
            report(breach_kind::unflushed_wait, asked.call, " waits on a ", earlier->origin().call,
                   " of another queue, which was not flushed");
        }
        awaited.push_back(earlier);
    }
    return CL_SUCCESS;
}

cl_int check_contexts(const request& asked, const queue_record& queue, const operation& work) {
    for (const allocation_ptr& used : work.uses) {
        if (used->context != queue.context) {
            report(breach_kind::wrong_context, asked.call, " uses ", used->rules.subject(),
                   " on a queue of another context");
            return CL_INVALID_CONTEXT;
        }
    }
    return CL_SUCCESS;
}

cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties properties, cl_int* error) {
    constexpr cl_command_queue_properties out_of_order = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    static std::uint64_t last_id = 0;
    forbid_in_callback("clCreateCommandQueue");
    cl_command_queue handle =
        driver().clCreateCommandQueue(context, device, properties | out_of_order, error);
    if (handle != nullptr) {
        const queue_progress progress{.handle = handle, .id = ++last_id};
        queues().add(handle, {context, properties, std::make_shared<queue_progress>(progress),
                              queue_order{(properties & out_of_order) == 0}});
    }
    return handle;
}

cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                              const cl_queue_properties* list, cl_int* error) {
    cl_command_queue_properties properties = 0;
    for (; list != nullptr && list[0] != 0; list += 2) {
        if (list[0] != CL_QUEUE_PROPERTIES) {
            set_error(error, CL_INVALID_VALUE);
            return nullptr;
        }
        properties = list[1];
    }
    return create_queue(context, device, properties, error);
}

cl_int retain_queue(cl_command_queue queue) {
    return queues().retain("clRetainCommandQueue", queue) ? driver().clRetainCommandQueue(queue)
                                                          : CL_INVALID_COMMAND_QUEUE;
}

cl_int release_queue(cl_command_queue queue) {
    const char* const call = "clReleaseCommandQueue";
    auto* const entry = queues().find(call, queue);
    if (entry == nullptr) {
        return CL_INVALID_COMMAND_QUEUE;
    }
    entry->object.progress->flush();
    queues().release(call, queue);
    return driver().clReleaseCommandQueue(queue);
}

cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info name, std::size_t size,
                      void* value, std::size_t* size_out) {
    const auto* const entry = queues().find("clGetCommandQueueInfo", queue);
    if (entry == nullptr) {
        return CL_INVALID_COMMAND_QUEUE;
    }
    const query asked{size, value, size_out};
    switch (name) {
    case CL_QUEUE_PROPERTIES:
        return asked.answer(entry->object.properties);
    case CL_QUEUE_REFERENCE_COUNT:
        return asked.answer(entry->references);
    default:
        return driver().clGetCommandQueueInfo(queue, name, size, value, size_out);
    }
}

cl_int flush(cl_command_queue queue) {
    auto* const entry = queues().find("clFlush", queue);
    if (entry == nullptr) {
        return CL_INVALID_COMMAND_QUEUE;
    }
    ++state().counts.flushes;
    entry->object.progress->flush();
    return CL_SUCCESS;
}

cl_int finish(cl_command_queue queue) {
    const cl_int status = enqueue(
        {.call = "clFinish", .type = CL_COMMAND_MARKER, .queue = queue, .blocking = true}, {});
    // clFinish says that the commands have ended, not how.
    return status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ? CL_SUCCESS : status;
}

cl_int enqueue_marker(cl_command_queue queue, cl_uint count, const cl_event* list,
                      cl_event* event) {
    return enqueue({"clEnqueueMarkerWithWaitList", CL_COMMAND_MARKER, queue, count, list, event,
                    false, &counters::markers},
                   {});
}

cl_int enqueue_barrier(cl_command_queue queue, cl_uint count, const cl_event* list,
                       cl_event* event) {
    return enqueue({"clEnqueueBarrierWithWaitList", CL_COMMAND_BARRIER, queue, count, list, event,
                    false, &counters::barriers},
                   {});
}

cl_int enqueue_old_marker(cl_command_queue queue, cl_event* event) {
    return enqueue_marker(queue, 0, nullptr, event);
}

cl_int enqueue_old_barrier(cl_command_queue queue) {
    return enqueue_barrier(queue, 0, nullptr, nullptr);
}

cl_int enqueue_old_wait(cl_command_queue queue, cl_uint count, const cl_event* list) {
    return enqueue_barrier(queue, count, list, nullptr);
}

} // namespace

cl_int enqueue(const request& asked, operation work, const preparation& prepare) {
    auto* const entry = queues().find(asked.call, asked.queue);
    if (entry == nullptr) {
        return CL_INVALID_COMMAND_QUEUE;
    }
    queue_record& queue = entry->object;
    std::vector<command_ptr> awaited;
    cl_int status = gather_wait_list(asked, queue, awaited);
    if (status == CL_SUCCESS) {
        status = check_contexts(asked, queue, work);
    }
    if (status == CL_SUCCESS && prepare) {
        status = prepare(queue.context, work);
    }
    if (status != CL_SUCCESS) {
        return status;
    }

    const auto next =
        std::make_shared<command>(command_origin{asked.call, asked.type, queue.context,
                                                 queue.progress, ++queue.progress->enqueued},
                                  std::move(work));
    for (const command_ptr& earlier : awaited) {
        next->wait_on(earlier);
    }
    queue.order.append(next, !awaited.empty());
    next->submit();
    if (asked.tally != nullptr) {
        ++(state().counts.*asked.tally);
    }

    if (asked.blocking) {
        ++state().counts.blocking_calls;
        forbid_in_callback(asked.call);
        queue.progress->flush();
        if (!next->wait()) {
            return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        }
    }
    if (asked.event_out != nullptr) {
        *asked.event_out = publish_event(next);
    }
    return CL_SUCCESS;
}

void hook_queues(cl_icd_dispatch& table) {
    STRICT_HOOK(clCreateCommandQueue, create_queue, fallible);
    STRICT_HOOK(clCreateCommandQueueWithProperties, create_queue_with_properties, fallible);
    STRICT_HOOK(clRetainCommandQueue, retain_queue, infallible);
    STRICT_HOOK(clReleaseCommandQueue, release_queue, infallible);
    STRICT_HOOK(clGetCommandQueueInfo, get_queue_info, fallible);
    STRICT_HOOK(clFlush, flush, fallible);
    STRICT_HOOK(clFinish, finish, fallible);
    STRICT_HOOK(clEnqueueMarkerWithWaitList, enqueue_marker, fallible);
    STRICT_HOOK(clEnqueueBarrierWithWaitList, enqueue_barrier, fallible);
    STRICT_HOOK(clEnqueueMarker, enqueue_old_marker, fallible);
    STRICT_HOOK(clEnqueueBarrier, enqueue_old_barrier, fallible);
    STRICT_HOOK(clEnqueueWaitForEvents, enqueue_old_wait, fallible);
}

} // namespace strict
