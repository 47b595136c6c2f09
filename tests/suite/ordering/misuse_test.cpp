// Misuse that must not compile. The uses that do compile show that each check is sound.
#include "helpers.hpp"

#include <array>
#include <type_traits>

namespace suite::ordering {
namespace {

template <class Callable>
concept can_submit = requires(const queue& on, Callable callable) { on.submit(callable); };

static_assert(can_submit<status (*)()>);
static_assert(can_submit<status (*)(umem::indirect_pointers)>);
static_assert(!can_submit<void (*)()>, "the driver's status would be lost");
static_assert(!can_submit<bool (*)()>, "true would read as a failure");
static_assert(!can_submit<status (*)(int)>);

template <class Task>
concept can_run_as_task = requires(const queue& on, Task task) { on.host_task(task); };

static_assert(can_run_as_task<void (*)()>);
static_assert(!can_run_as_task<void (*)(int)>);

template <class Pattern>
concept can_fill = requires(const queue& on, Pattern pattern) { on.fill(nullptr, pattern, 1); };

static_assert(can_fill<double>);
static_assert(!can_fill<std::array<char, 3>>);
static_assert(!can_fill<std::array<char, 256>>);
static_assert(!can_fill<std::string>);

template <class Memory>
concept can_name = requires(const Memory& memory) { umem::read(memory); };

static_assert(can_name<int*> && can_name<coarse_heap>);
static_assert(!can_name<int> && !can_name<std::vector<int>> && !can_name<queue>);
static_assert(!can_name<umem::result<void*>>, "an allocation must be checked first");

using guard_type = umem::sync_guard<backend>;
static_assert(std::is_constructible_v<guard_type, queue> &&
              !std::is_convertible_v<queue, guard_type>);
static_assert(!std::is_constructible_v<guard_type, coarse_heap>);
static_assert(!std::is_move_constructible_v<guard_type>);
static_assert(std::is_nothrow_destructible_v<guard_type>);

static_assert(std::is_copy_constructible_v<queue> && !std::is_default_constructible_v<queue>);
static_assert(!std::is_constructible_v<queue, queue_handle>, "a queue must be adopted");
static_assert(!std::is_convertible_v<event_status, bool>);

using int_result = umem::result<int>;
static_assert(std::is_constructible_v<bool, int_result> && !std::is_convertible_v<int_result, int>);
static_assert(std::is_same_v<decltype(std::declval<int_result&>().value()), int&>);
static_assert(std::is_same_v<decltype(std::declval<int_result>().value()), int>,
              "a reference would dangle in a range-for");

} // namespace
} // namespace suite::ordering
