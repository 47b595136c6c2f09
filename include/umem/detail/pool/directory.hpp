#pragma once

#include <umem/detail/on_exit.hpp>
#include <umem/detail/pool/address_index.hpp>
#include <umem/detail/pool/slab_format.hpp>
#include <umem/detail/pool/table_store.hpp>
#include <umem/detail/pool/thread_slots.hpp>
#include <umem/detail/recycler.hpp>

#include <optional>

namespace umem::detail {

/// A slab as a lookup saw it.
struct sighting {
    sighting() = default;

    UMEM_HOT explicit sighting(slab& seen)
        : record(&seen), version(seen.layout.version()), layout(seen.layout.read()) {}

    [[nodiscard]] UMEM_HOT bool holds(const void* pointer) const {
        return layout.offset_of(pointer) < layout.size && still_true();
    }

    [[nodiscard]] bool still_true() const { return record->layout.unchanged_since(version); }

    slab* record = nullptr;
    std::uint32_t version = 0;
    slab_layout layout;
};

struct found_block {
    [[nodiscard]] block_info info() const {
        return {layout.base + where.bytes.begin, where.bytes.size(), layout.kind,
                heap_id{reinterpret_cast<std::uintptr_t>(layout.owner)}};
    }

    block where;
    slab_layout layout;
};

/// A slab that has its host memory and no address yet.
struct blank_slab {
    slab* record;
    slab_layout layout;
};

/// Every slab of one device, by address. Lookups take no lock and write nothing. Adding and
/// removing need the device's lock.
///
/// Records and tables are recycled but never freed, and a lookup trusts what it read only if the
/// layout's version is the same afterwards. No other slab's layout can hold an address of a live
/// block, so a stale record is never mistaken for that block's.
class directory {
public:
    /// The slab that holds `pointer`. Its `record` is null if there is none.
    [[nodiscard]] UMEM_HOT sighting slab_at(const void* pointer) const noexcept {
        slab* record = index_.guess(reinterpret_cast<std::uintptr_t>(pointer));
        for (bool searched = false;; searched = true) {
            if (record != nullptr) [[likely]] {
                sighting seen(*record); // Not const, which would keep GCC from splitting it.
                if (seen.holds(pointer)) [[likely]] {
                    return seen;
                }
            }
            if (searched) {
                return {};
            }
            record = search(pointer);
        }
    }

    /// The live block that holds `pointer`.
    [[nodiscard]] UMEM_HOT std::optional<found_block> find(const void* pointer) const noexcept {
        const sighting seen = slab_at(pointer);
        if (seen.layout.owner == nullptr) [[unlikely]] {
            return std::nullopt;
        }
        const range bytes = seen.layout.table().find(seen.layout.offset_of(pointer));
        if (bytes.empty() || !seen.still_true()) [[unlikely]] {
            return std::nullopt;
        }
        return found_block{{seen.record, bytes}, seen.layout};
    }

    /// The slab in which a live block starts at `pointer`, which is quicker to tell than `find`.
    [[nodiscard]] UMEM_HOT sighting start_at(const void* pointer) const noexcept {
        sighting seen = slab_at(pointer);
        if (seen.layout.owner != nullptr) [[likely]] {
            const block_table table = seen.layout.table();
            const std::size_t offset = seen.layout.offset_of(pointer);
            const std::uint32_t word = table.cell_at(offset).load(std::memory_order_acquire);
            if (table.starts_live_block(word, offset) && seen.still_true()) [[likely]] {
                return seen;
            }
        }
        return {};
    }

    /// Gets what the next `add` needs, so that a driver allocation is never made in vain.
    blank_slab prepare(const slab_layout& layout, const slab_format& how) {
        index_.reserve(layout.size);
        slab& record = records_.take();
        on_exit give_back([&] { records_.give(record); });
        record.space.reset(layout.size, slab_alignment); // From now on a reset cannot fail.
        const blank_slab made{&record, cut_up(record, layout, how)};
        give_back.cancel();
        return made;
    }

    void discard(const blank_slab& unused) noexcept {
        tables_.give(unused.layout.cells, unused.record->table_log2,
                     unused.record->tier == tier::large);
        records_.give(*unused.record);
    }

    /// Registers a driver allocation, empty and not mapped.
    slab& add(blank_slab prepared, std::byte* base) noexcept {
        slab& record = *prepared.record;
        record.withdrawn.store(false, std::memory_order_relaxed);
        record.bin = slab::no_bin;
        record.pending_bytes = 0;
        record.mapped.clear();
        record.named = {};
        record.held_index = slab::not_held;
        prepared.layout.base = base;
        record.layout.write(prepared.layout);
        index_.assign(prepared.layout, &record);
        return record;
    }

    /// Forgets a slab, before its addresses go back to the driver.
    void remove(slab& record) noexcept {
        const slab_layout layout = record.layout.read();
        index_.assign(layout, nullptr);
        slab_layout ownerless = layout;
        ownerless.owner = nullptr;
        record.layout.write(ownerless);
        discard({&record, layout});
    }

    /// Cuts an empty slab of small blocks up anew. Needs its shard's lock.
    [[gnu::noinline]] void reformat(slab& record, const slab_format& how) {
        const slab_layout before = record.layout.read();
        if (before.cell_log2 == how.cell_log2) {
            record.tier = how.tier;
            return;
        }
        const unsigned table_log2 = record.table_log2;
        record.layout.write(cut_up(record, before, how));
        tables_.give(before.cells, table_log2, false);
    }

    thread_slots slots;

private:
    /// The region's own slab may be a neighbour that is being recycled, so only a match counts.
    [[nodiscard, gnu::noinline]] slab* search(const void* pointer) const noexcept {
        const auto address = reinterpret_cast<std::uintptr_t>(pointer);
        slab* last = index_.at(address);
        return last != nullptr && sighting(*last).holds(pointer)
                   ? last
                   : index_.at(address - min_slab_size);
    }

    /// Returns the layout for the caller to publish.
    slab_layout cut_up(slab& record, slab_layout layout, const slab_format& how) {
        const bool large = how.tier == tier::large;
        const unsigned table_log2 =
            floor_log2(std::bit_ceil(block_table::words_for(layout.size, how.cell_log2, large)));
        layout.cells = tables_.take(table_log2, large);
        layout.cell_log2 = how.cell_log2;
        record.table_log2 = static_cast<std::uint8_t>(table_log2);
        record.tier = how.tier;
        record.smallest_block = how.smallest_block;
        record.space.reset(layout.size, large ? slab_alignment : min_alignment);
        return layout;
    }

    address_index index_;
    table_store tables_;
    recycler<slab> records_;
};

} // namespace umem::detail
