// Map, unmap, copy, fill and migrate.
#include "buffer_objects.hpp"
#include "copy_operation.hpp"
#include "hooks.hpp"
#include "queues.hpp"

#include <bit>
#include <cstring>

namespace strict {
namespace {

bool valid_map_flags(cl_map_flags flags) {
    constexpr cl_map_flags read_write = CL_MAP_READ | CL_MAP_WRITE;
    return flags == CL_MAP_WRITE_INVALIDATE_REGION || (flags != 0 && (flags & ~read_write) == 0);
}

cl_int enqueue_map(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer,
                   std::size_t size, cl_uint wait_count, const cl_event* wait_list,
                   cl_event* event) {
    const request asked{"clEnqueueSVMMap",    CL_COMMAND_SVM_MAP, queue,
                        wait_count,           wait_list,          event,
                        blocking != CL_FALSE, &counters::maps};
    if (!valid_map_flags(flags)) {
        report(breach_kind::bad_map_flags, asked.call, " is given the flags ", flags);
        return CL_INVALID_VALUE;
    }
    if (size == 0) {
        report(breach_kind::out_of_range, asked.call, " maps no bytes");
        return CL_INVALID_VALUE;
    }
    const region mapped = require_region(asked.call, pointer, size);
    if (!mapped) {
        return CL_INVALID_VALUE;
    }
    const bool download = flags != CL_MAP_WRITE_INVALIDATE_REGION;
    const auto judge = [=](const moment& now) {
        mapped.owner->rules.map(now, mapped.range, flags != CL_MAP_READ);
        state().counts.bytes_to_host += download ? size : 0;
    };
    const auto run = [=] {
        ++layer().held_maps;
        sleep_until(layer().let_go, [] { return !layer().holds_maps; });
        --layer().held_maps;
        mapped.owner->map(mapped.range, download);
        return CL_COMPLETE;
    };
    return enqueue(asked, {{mapped.owner}, judge, run});
}

cl_int enqueue_unmap(cl_command_queue queue, void* pointer, cl_uint wait_count,
                     const cl_event* wait_list, cl_event* event) {
    const request asked{
        "clEnqueueSVMUnmap", CL_COMMAND_SVM_UNMAP, queue, wait_count, wait_list, event, false,
        &counters::unmaps};
    const region start = require_region(asked.call, pointer, 0);
    if (!start) {
        return CL_INVALID_VALUE;
    }
    // Which map this ends is known only when it is judged.
    const auto ended = std::make_shared<std::optional<mapping>>();
    const auto judge = [=](const moment& now) {
        const auto& found = *ended = start.owner->rules.unmap(now, start.range.offset);
        state().counts.bytes_to_device += found && found->writable ? found->range.size : 0;
    };
    const auto run = [=] {
        if (const auto& found = *ended) {
            start.owner->unmap(found->range, found->writable);
        }
        return CL_COMPLETE;
    };
    return enqueue(asked, {{start.owner}, judge, run});
}

cl_int enqueue_copy(cl_command_queue queue, cl_bool blocking, void* destination, const void* source,
                    std::size_t size, cl_uint wait_count, const cl_event* wait_list,
                    cl_event* event) {
    const request asked{
        "clEnqueueSVMMemcpy", CL_COMMAND_SVM_MEMCPY, queue, wait_count, wait_list, event,
        blocking != CL_FALSE};
    const auto locate = [&](const void* pointer, region& found) {
        if (!in_svm_space(pointer)) {
            return pointer != nullptr;
        }
        found = require_region(asked.call, pointer, size);
        return static_cast<bool>(found);
    };
    region to;
    region from;
    if (!locate(destination, to) || !locate(source, from)) {
        return CL_INVALID_VALUE;
    }
    const byte_range written{std::bit_cast<std::uintptr_t>(destination), size};
    if (written.overlaps({std::bit_cast<std::uintptr_t>(source), size})) {
        report(breach_kind::overlapping_copy, asked.call, " copies ", size, " bytes from ", source,
               " to ", destination, ", which overlap");
        return CL_MEM_COPY_OVERLAP;
    }
    return enqueue(asked, copy_operation({to, destination, {0}}, {from, source, {0}}, size));
}

/// `start` is an address, or an offset in a buffer.
bool require_pattern(const char* call, const void* pattern, std::size_t pattern_size,
                     std::uintptr_t start, std::size_t size) {
    if (pattern == nullptr || !std::has_single_bit(pattern_size) || pattern_size > largest_type() ||
        start % pattern_size != 0 || size % pattern_size != 0) {
        report(breach_kind::bad_fill_pattern, call, " fills ", size, " bytes at ", start,
               " with a pattern of ", pattern_size);
        return false;
    }
    return true;
}

cl_int fill_region(const request& asked, const region& filled, const void* pattern,
                   std::size_t pattern_size) {
    const auto judge = [=](const moment& now) { filled.owner->rules.use(now, access::write); };
    const auto* const first = static_cast<const std::byte*>(pattern);
    const auto run = [=, bytes = std::vector(first, first + pattern_size)] {
        std::byte* const start = filled.device_address();
        for (std::size_t at = 0; at < filled.range.size; at += bytes.size()) {
            std::memcpy(start + at, bytes.data(), bytes.size());
        }
        filled.owner->note_device_write(filled.range);
        return CL_COMPLETE;
    };
    return enqueue(asked, {{filled.owner}, judge, run});
}

cl_int enqueue_fill(cl_command_queue queue, void* pointer, const void* pattern,
                    std::size_t pattern_size, std::size_t size, cl_uint wait_count,
                    const cl_event* wait_list, cl_event* event) {
    const request asked{
        "clEnqueueSVMMemFill", CL_COMMAND_SVM_MEMFILL, queue, wait_count, wait_list, event};
    if (!require_pattern(asked.call, pattern, pattern_size, std::bit_cast<std::uintptr_t>(pointer),
                         size)) {
        return CL_INVALID_VALUE;
    }
    const region filled = require_region(asked.call, pointer, size);
    return filled ? fill_region(asked, filled, pattern, pattern_size) : CL_INVALID_VALUE;
}

/// Refused on a buffer that is not made over SVM.
cl_int enqueue_buffer_fill(cl_command_queue queue, cl_mem buffer, const void* pattern,
                           std::size_t pattern_size, std::size_t offset, std::size_t size,
                           cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
    const request asked{
        "clEnqueueFillBuffer", CL_COMMAND_FILL_BUFFER, queue, wait_count, wait_list, event};
    region filled = svm_behind(asked.call, buffer);
    if (!filled) {
        return CL_INVALID_OPERATION;
    }
    if (!require_pattern(asked.call, pattern, pattern_size, offset, size)) {
        return CL_INVALID_VALUE;
    }
    if (size > filled.range.size || offset > filled.range.size - size) {
        report(breach_kind::out_of_range, asked.call, " runs past its buffer");
        return CL_INVALID_VALUE;
    }
    filled.range = {filled.range.offset + offset, size};
    return fill_region(asked, filled, pattern, pattern_size);
}

// The device copy stays where it is, so a migration has rules to obey but nothing to do.
cl_int enqueue_migrate(cl_command_queue queue, cl_uint count, const void** pointers,
                       const std::size_t* sizes, cl_mem_migration_flags flags, cl_uint wait_count,
                       const cl_event* wait_list, cl_event* event) {
    const request asked{
        "clEnqueueSVMMigrateMem", CL_COMMAND_SVM_MIGRATE_MEM, queue, wait_count, wait_list, event};
    constexpr cl_mem_migration_flags discard = CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    if (count == 0 || pointers == nullptr ||
        (flags & ~(discard | CL_MIGRATE_MEM_OBJECT_HOST)) != 0) {
        return CL_INVALID_VALUE;
    }
    std::vector<allocation_ptr> moved;
    for (cl_uint i = 0; i < count; ++i) {
        const region part =
            require_region(asked.call, pointers[i], sizes != nullptr ? sizes[i] : 0);
        if (!part) {
            return CL_INVALID_VALUE;
        }
        moved.push_back(part.owner);
    }
    const auto judge = [=](const moment& now) {
        for (const allocation_ptr& used : moved) {
            used->rules.use(now, (flags & discard) != 0 ? access::write : access::read);
        }
    };
    return enqueue(asked, {moved, judge});
}

} // namespace

void hook_svm_commands(cl_icd_dispatch& table) {
    STRICT_HOOK(clEnqueueSVMMap, enqueue_map, svm);
    STRICT_HOOK(clEnqueueSVMUnmap, enqueue_unmap, svm);
    STRICT_HOOK(clEnqueueSVMMemcpy, enqueue_copy, svm);
    STRICT_HOOK(clEnqueueSVMMemFill, enqueue_fill, svm);
    STRICT_HOOK(clEnqueueFillBuffer, enqueue_buffer_fill, fallible);
    STRICT_HOOK(clEnqueueSVMMigrateMem, enqueue_migrate, svm);
}

} // namespace strict
