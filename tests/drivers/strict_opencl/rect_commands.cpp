// 2D and 3D copies on buffers made over SVM. On other buffers they are refused.
#include "buffer_objects.hpp"
#include "copy_operation.hpp"
#include "hooks.hpp"
#include "queues.hpp"
#include "state.hpp"

#include <algorithm>

namespace strict {
namespace {

/// One end of a copy, as the application gave it.
struct rect {
    const std::size_t* origin;
    std::size_t row_pitch;
    std::size_t slice_pitch;
    cl_mem buffer = nullptr;
    const void* host = nullptr;
};

/// Fills in the pitches that are 0, and checks the others.
bool settle_pitches(const char* call, rect& end, const std::size_t* size) {
    end.row_pitch = end.row_pitch != 0 ? end.row_pitch : size[0];
    end.slice_pitch = end.slice_pitch != 0 ? end.slice_pitch : end.row_pitch * size[1];
    if (end.row_pitch < size[0] || end.slice_pitch / end.row_pitch < size[1] ||
        end.slice_pitch % end.row_pitch != 0) {
        report(breach_kind::bad_pitch, call, " has the pitches ", end.row_pitch, " and ",
               end.slice_pitch, " for ", size[1], " rows of ", size[0], " bytes");
        return false;
    }
    return true;
}

cl_int resolve(const char* call, rect& end, const std::size_t* size, copy_end& found) {
    if (end.origin == nullptr || !settle_pitches(call, end, size)) {
        return CL_INVALID_VALUE;
    }
    if (layer().poses_as_nvidia && end.origin[0] + (end.slice_pitch * size[2]) > UINT32_MAX) {
        report(breach_kind::bad_pitch, call, " reaches past 4 GiB, which NVIDIA cuts to 32 bits");
        return CL_INVALID_VALUE;
    }
    for (std::size_t slice = 0; slice < size[2]; ++slice) {
        for (std::size_t row = 0; row < size[1]; ++row) {
            found.rows.push_back(end.origin[0] + ((end.origin[1] + row) * end.row_pitch) +
                                 ((end.origin[2] + slice) * end.slice_pitch));
        }
    }
    if (end.buffer == nullptr) {
        found.host = end.host;
        return end.host != nullptr ? CL_SUCCESS : CL_INVALID_VALUE;
    }
    found.svm = svm_behind(call, end.buffer);
    if (!found.svm) {
        return CL_INVALID_OPERATION;
    }
    const std::size_t room = found.svm.range.size;
    if (size[0] > room || std::ranges::max(found.rows) > room - size[0]) {
        report(breach_kind::out_of_range, call, " runs past a buffer of ", room, " bytes");
        return CL_INVALID_VALUE;
    }
    return CL_SUCCESS;
}

bool rows_overlap(const copy_end& to, const copy_end& from, std::size_t row_bytes) {
    return std::ranges::any_of(to.rows, [&](std::size_t row) {
        const auto near = std::ranges::lower_bound(from.rows, row - std::min(row, row_bytes - 1));
        return near != from.rows.end() && *near < row + row_bytes;
    });
}

cl_int enqueue_rect(const request& asked, rect target, rect source, const std::size_t* size) {
    if (size == nullptr || size[0] == 0 || size[1] == 0 || size[2] == 0) {
        report(breach_kind::out_of_range, asked.call, " copies no bytes");
        return CL_INVALID_VALUE;
    }
    copy_end to;
    copy_end from;
    cl_int status = resolve(asked.call, target, size, to);
    status = status != CL_SUCCESS ? status : resolve(asked.call, source, size, from);
    if (status != CL_SUCCESS) {
        return status;
    }
    if (target.buffer == source.buffer) {
        if (target.row_pitch != source.row_pitch || target.slice_pitch != source.slice_pitch) {
            report(breach_kind::bad_pitch, asked.call, " has two pitches within one buffer");
            return CL_INVALID_VALUE;
        }
        if (rows_overlap(to, from, size[0])) {
            report(breach_kind::overlapping_copy, asked.call, " copies rows that overlap");
            return CL_MEM_COPY_OVERLAP;
        }
    }
    return enqueue(asked, copy_operation(to, from, size[0]));
}

template <bool Reads, class Void>
cl_int enqueue_host_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         const std::size_t* origin, const std::size_t* host_origin,
                         const std::size_t* size, std::size_t row_pitch, std::size_t slice_pitch,
                         std::size_t host_row_pitch, std::size_t host_slice_pitch, Void* pointer,
                         cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
    const request asked{Reads ? "clEnqueueReadBufferRect" : "clEnqueueWriteBufferRect",
                        Reads ? CL_COMMAND_READ_BUFFER_RECT : CL_COMMAND_WRITE_BUFFER_RECT,
                        queue,
                        wait_count,
                        wait_list,
                        event,
                        blocking != CL_FALSE};
    const rect device{origin, row_pitch, slice_pitch, buffer};
    const rect host{host_origin, host_row_pitch, host_slice_pitch, nullptr, pointer};
    return enqueue_rect(asked, Reads ? host : device, Reads ? device : host, size);
}

cl_int enqueue_copy_rect(cl_command_queue queue, cl_mem from, cl_mem to,
                         const std::size_t* from_origin, const std::size_t* to_origin,
                         const std::size_t* size, std::size_t from_row_pitch,
                         std::size_t from_slice_pitch, std::size_t to_row_pitch,
                         std::size_t to_slice_pitch, cl_uint wait_count, const cl_event* wait_list,
                         cl_event* event) {
    const request asked{"clEnqueueCopyBufferRect",
                        CL_COMMAND_COPY_BUFFER_RECT,
                        queue,
                        wait_count,
                        wait_list,
                        event};
    return enqueue_rect(asked, {to_origin, to_row_pitch, to_slice_pitch, to},
                        {from_origin, from_row_pitch, from_slice_pitch, from}, size);
}

} // namespace

void hook_rect_commands(cl_icd_dispatch& table) {
    STRICT_HOOK(clEnqueueReadBufferRect, (enqueue_host_rect<true, void>), fallible);
    STRICT_HOOK(clEnqueueWriteBufferRect, (enqueue_host_rect<false, const void>), fallible);
    STRICT_HOOK(clEnqueueCopyBufferRect, enqueue_copy_rect, fallible);
}

} // namespace strict
