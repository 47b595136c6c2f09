#pragma once

namespace bench {

void add_round_trip_benchmarks();
void add_wait_benchmarks();
void add_submit_cost_benchmarks();
void add_streaming_benchmarks();

} // namespace bench
