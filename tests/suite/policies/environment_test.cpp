#include "helpers.hpp"

#include <umem/environment.hpp>

#include <cstdlib>

namespace suite::policies {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): no work runs in these cases
/// Sets a variable, or unsets it for null, until the end of the scope.
class scoped_variable {
public:
    scoped_variable(const char* name, const char* value) : name_(name) {
        if (const char* before = std::getenv(name)) {
            before_ = before;
        }
        set(value);
    }
    scoped_variable(const scoped_variable&) = delete;
    scoped_variable& operator=(const scoped_variable&) = delete;
    ~scoped_variable() { set(before_ ? before_->c_str() : nullptr); }

private:
    void set(const char* value) const {
        value != nullptr ? setenv(name_, value, 1) : unsetenv(name_);
    }

    const char* name_;
    std::optional<std::string> before_;
};
// NOLINTEND(concurrency-mt-unsafe)

const std::vector<umem::wish> own_wishes{
    {policy_id::auto_zero_copy, {.max_bytes = mib}},
    {policy_id::usm, {.kind = umem::usm_kind::host, .zero_copy = zero_copy_mode::forbid}}};

umem::result<std::vector<umem::wish>> overridden(const char* policy,
                                                 const char* apu_maps = nullptr) {
    const scoped_variable first("UMEM_POLICY", policy);
    const scoped_variable second("OMPX_APU_MAPS", apu_maps);
    return umem::with_environment(own_wishes);
}

std::string names_for(const char* policy) {
    std::string names;
    for (const umem::wish& next : overridden(policy).value()) {
        names.append(name_of(next.policy)).append(" ");
    }
    return names;
}

TEST_CASE("UMEM_POLICY replaces the wishes, however it is spelled", "[policies]") {
    for (const char* nothing : std::array<const char*, 3>{nullptr, "", " \r\n"}) {
        CHECK(names_for(nothing) == "AutoZeroCopy USM ");
    }
    for (const char* text :
         {"FineGrain", "fine_grain", "FINE-GRAIN", " fine grain\t", "finegrain\r\n"}) {
        CHECK(names_for(text) == "FineGrain ");
    }
    CHECK(names_for("pinned_host, usm ,CoarseGrainMapped,,auto_zero_copy,\r\n") ==
          "PinnedHost USM CoarseGrainMapped AutoZeroCopy ");
}

TEST_CASE("An overriding policy keeps its own options, or takes the first wish's", "[policies]") {
    const std::vector<umem::wish> wishes = overridden("usm,fine_grain").value();
    CHECK(wishes.at(0).options.kind == umem::usm_kind::host);
    CHECK(wishes.at(1).options.max_bytes == mib);
    const scoped_variable policy("UMEM_POLICY", "usm");
    CHECK(umem::with_environment(std::span<const umem::wish>{}).value().size() == 1);
}

TEST_CASE("OMPX_APU_MAPS forces only automatic zero-copy", "[policies]") {
    for (const char* yes : {"1", "TRUE", "On", " yes\r\n"}) {
        const std::vector<umem::wish> wishes = overridden(nullptr, yes).value();
        CHECK(wishes.at(0).options.zero_copy == zero_copy_mode::force);
        CHECK(wishes.at(1).options.zero_copy == zero_copy_mode::forbid);
    }
    for (const char* no : {"0", "False", "off", "NO\r", ""}) {
        CHECK(overridden(nullptr, no).value().at(0).options.zero_copy == zero_copy_mode::automatic);
    }
}

TEST_CASE("An unknown value is an error that lists the valid ones", "[policies]") {
    for (const char* text :
         {"managed", "usm,fine", "usm fine_grain", "usm;usm", ",", "-", "usm,-"}) {
        CAPTURE(text);
        check_error(overridden(text), errc::invalid_argument,
                    "FineGrain, CoarseGrainMapped, USM, PinnedHost, AutoZeroCopy");
    }
    check_error(overridden("usm,fine"), errc::invalid_argument,
                "UMEM_POLICY has the unknown value \"fine\"");
    for (const char* text : {"2", "-1", "maybe", "1,0"}) {
        CAPTURE(text);
        check_error(overridden(nullptr, text), errc::invalid_argument,
                    "1, true, on, yes, 0, false, off or no");
    }
}

TEST_CASE("Nothing reads the environment unasked", "[policies]") {
    const rig r;
    if (!r.has_coarse_memory()) {
        return skip(no_coarse_memory);
    }
    const scoped_variable policy("UMEM_POLICY", "coarse_grain_mapped");
    CHECK(umem::choose_heap(r.gpu, own_wishes).value().policy() == policy_id::auto_zero_copy);
}

TEST_CASE("An overriding policy keeps the program's fallbacks for it", "[policies]") {
    const scoped_variable policy("UMEM_POLICY", "pinned_host");
    const std::vector<umem::wish> wishes =
        umem::with_environment({{policy_id::pinned_host},
                                {policy_id::coarse_grain_mapped},
                                {policy_id::pinned_host, {.copies_only = true}}})
            .value();
    REQUIRE(wishes.size() == 2);
    CHECK_FALSE(wishes[0].options.copies_only);
    CHECK(wishes[1].options.copies_only);
}

} // namespace
} // namespace suite::policies
