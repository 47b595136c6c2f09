// <thread> and <condition_variable>, with their clocks and durations. <chrono> would add calendars
// and formatting to every compile.
#pragma once

// HIP's headers define this name as nothing, and <format>, which these may include, needs it.
#pragma push_macro("__noinline__")
#undef __noinline__
#include <condition_variable>
#include <thread>
#pragma pop_macro("__noinline__")
