// Overrides from the environment. Nothing reads them unless the program calls this.
#pragma once

#include <umem/detail/text.hpp>
#include <umem/policy/catalog.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace umem {

namespace detail {

inline std::string_view environment_value(const char* name) {
    const char* value = std::getenv(name); // NOLINT(concurrency-mt-unsafe): documented
    const std::string_view text = value != nullptr ? value : "";
    return text.find_first_not_of(" \t\r\n") != std::string_view::npos ? text : "";
}

inline result<policy_id> parse_policy(std::string_view text) {
    std::string valid;
    for (const policy_id id : all_policies) {
        if (folded(text) == folded(name_of(id))) {
            return id;
        }
        valid += join(valid.empty() ? "" : ", ", name_of(id));
    }
    return fail(errc::invalid_argument, "UMEM_POLICY has the unknown value \"", text,
                "\". It takes one or more of these, with commas between: ", valid.c_str());
}

/// The words that LLVM takes for a flag.
inline result<bool> parse_flag(const char* name, std::string_view text) {
    constexpr std::array<std::string_view, 8> words{"1", "true",  "on",  "yes",
                                                    "0", "false", "off", "no"};
    const auto index = std::find(words.begin(), words.end(), folded(text)) - words.begin();
    if (index == std::ssize(words) || text.find('-') != std::string_view::npos) {
        return fail(errc::invalid_argument, name, " has the unknown value \"", text,
                    "\". It takes 1, true, on, yes, 0, false, off or no");
    }
    return index < std::ssize(words) / 2;
}

/// A policy keeps the wishes that the program had for it, or else takes the first wish's options.
inline void add_wishes_for(policy_id id, std::span<const wish> own, std::vector<wish>& chosen) {
    const std::size_t before = chosen.size();
    std::copy_if(own.begin(), own.end(), std::back_inserter(chosen),
                 [id](const wish& next) { return next.policy == id; });
    if (chosen.size() == before) {
        chosen.push_back({id, own.empty() ? heap_options{} : own[0].options});
    }
}

inline result<std::vector<wish>> apply_environment(std::span<const wish> wishes) {
    std::vector<wish> chosen;
    for (std::string_view rest = environment_value("UMEM_POLICY"); !rest.empty();) {
        const std::string_view word = rest.substr(0, rest.find(','));
        rest.remove_prefix(std::min(rest.size(), word.size() + 1));
        if (!chosen.empty() && word.find_first_not_of(" \t\r\n") == std::string_view::npos) {
            continue;
        }
        const result<policy_id> id = parse_policy(word);
        UMEM_TRY(id);
        add_wishes_for(id.value(), wishes, chosen);
    }
    if (chosen.empty()) {
        chosen.assign(wishes.begin(), wishes.end());
    }
    const std::string_view apu_maps = environment_value("OMPX_APU_MAPS");
    const result<bool> forced = apu_maps.empty() ? false : parse_flag("OMPX_APU_MAPS", apu_maps);
    UMEM_TRY(forced);
    for (wish& next : chosen) {
        if (forced.value() && next.options.zero_copy == zero_copy_mode::automatic) {
            next.options.zero_copy = zero_copy_mode::force;
        }
    }
    return chosen;
}

} // namespace detail

/// `wishes` with the user's overrides, for `choose_heap`. It must not race with `setenv`.
///
/// `UMEM_POLICY` replaces the list with its own, such as `usm, coarse_grain_mapped`. A true
/// `OMPX_APU_MAPS` turns automatic zero-copy into forced. An unknown value is an error that lists
/// the valid ones.
inline result<std::vector<wish>> with_environment(std::span<const wish> wishes) {
    return detail::attempt([&] { return detail::apply_environment(wishes); });
}

inline result<std::vector<wish>> with_environment(std::initializer_list<wish> wishes) {
    return with_environment(std::span(wishes));
}

} // namespace umem
