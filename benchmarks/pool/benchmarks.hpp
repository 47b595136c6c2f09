#pragma once

namespace bench {

void add_churn_benchmarks();
void add_lookup_benchmarks();
void add_queue_ordered_benchmarks();
void add_reserved_memory_benchmarks();
void add_metadata_benchmarks();

} // namespace bench
