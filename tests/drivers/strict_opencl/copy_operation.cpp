#include "copy_operation.hpp"

#include "state.hpp"

#include <cstring>

namespace strict {
namespace {

std::byte* row_address(const copy_end& end, std::size_t row) {
    // Only a destination is written, and the application gave that as writable.
    void* const first = end.svm ? end.svm.device_address() : const_cast<void*>(end.host);
    return static_cast<std::byte*>(first) + end.rows[row];
}

} // namespace

operation copy_operation(const copy_end& to, const copy_end& from, std::size_t row_bytes) {
    operation work;
    for (const region* end : {&from.svm, &to.svm}) {
        if (*end) {
            work.uses.push_back(end->owner);
        }
    }
    const auto early = layer().reads_early && !from.svm && to.rows.size() == 1
                           ? std::make_shared<std::vector<std::byte>>()
                           : nullptr;
    work.judge = [early, source = early ? row_address(from, 0) : nullptr, written = to.svm.owner,
                  read = from.svm.owner, bytes = row_bytes * to.rows.size()](const moment& now) {
        if (early) {
            early->assign(source, source + bytes);
        }
        if (read && read != written) {
            read->rules.use(now, access::read);
        }
        if (written) {
            written->rules.use(now, access::write);
        }
        state().counts.bytes_to_device += written && !read ? bytes : 0;
        state().counts.bytes_to_host += read && !written ? bytes : 0;
    };
    work.run = [=] {
        for (std::size_t row = 0; row < to.rows.size(); ++row) {
            std::memcpy(row_address(to, row), early ? early->data() : row_address(from, row),
                        row_bytes);
            if (to.svm) {
                to.svm.owner->note_device_write({to.svm.range.offset + to.rows[row], row_bytes});
            }
        }
        return CL_COMPLETE;
    };
    return work;
}

} // namespace strict
