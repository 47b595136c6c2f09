#include "storage.hpp"

#include <algorithm>
#include <bit>

namespace simulator {
namespace {

constexpr int junk = 0xD7;
constexpr std::size_t most_junk = std::size_t{64} << 10; ///< Touching all of a slab is slow.

std::size_t bytes_between(const void* from, const void* to) {
    return std::bit_cast<std::uintptr_t>(to) - std::bit_cast<std::uintptr_t>(from);
}

bool host_can_use_base(memory_kind kind) {
    return kind == memory_kind::host || kind == memory_kind::shared;
}

} // namespace

storage::storage(const memory_request& request, std::unique_ptr<strict::twin_pages> pages,
                 std::size_t lead)
    : allocation{request, pages->address() + lead, 0, {}}, pages_{std::move(pages)},
      bytes_{pages_->host_copy() + lead} {
    if (kind == memory_kind::registered) {
        bytes_ = static_cast<std::byte*>(host_address);
    } else {
        std::memset(bytes_, junk, std::min(size, most_junk));
    }
    if (!host_can_use_base(kind)) {
        pages_->show(strict::view::decoy);
    }
}

storage::~storage() {
    pages_->show(strict::view::host);
}

bool storage::is_host_alias(const void* pointer) const {
    return kind == memory_kind::registered && bytes_between(host_address, pointer) < size;
}

std::size_t storage::offset_of(const void* pointer) const {
    return bytes_between(is_host_alias(pointer) ? host_address : base, pointer);
}

void storage::begin_use(stamp& user) {
    ++unseen_uses_;
    user.used.push_back(shared_from_this());
}

void storage::lend(stamp& user) {
    if (exclusive && host_can_use_base(kind)) {
        ++loans_;
        user.loans.push_back(shared_from_this());
        pages_->show(strict::view::decoy);
    }
}

void storage::take_back() {
    if (--loans_ == 0) {
        check_decoy();
        pages_->show(strict::view::host);
    }
}

std::byte* storage::touch(const stamp_ptr& user, const history& past, const void* pointer,
                          std::size_t count, access how) {
    const std::size_t offset = offset_of(pointer);
    if (const stamp_ptr rival = log_.add(user, past, offset, offset + count, how)) {
        strict::report(strict::breach_kind::data_race, user->call, " and ", rival->call,
                       " are not ordered, and both use the ", count, " bytes at offset ", offset,
                       " of ", *this);
    }
    return bytes_ + offset;
}

void storage::check_free(const char* call) const {
    if (unseen_uses_ != 0) {
        strict::report(strict::breach_kind::free_in_use, call, " frees ", *this,
                       " before the host has seen its commands end");
    }
    check_decoy();
}

void storage::check_decoy() const {
    if (pages_->decoy_touched()) {
        strict::report(strict::breach_kind::host_access, "the host touched ", *this,
                       host_can_use_base(kind) ? " while a device had it"
                                               : ", which only devices can reach");
    }
}

std::ostream& operator<<(std::ostream& out, const allocation& subject) {
    return out << "the " << subject.size << "-byte allocation "
               << static_cast<const void*>(subject.base);
}

bool in_arena(const void* pointer) {
    return std::bit_cast<std::uintptr_t>(pointer) - strict::twin_pages::arena_start() <
           strict::twin_pages::arena_size;
}

} // namespace simulator
