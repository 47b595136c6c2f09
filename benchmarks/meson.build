benchmark_dep = dependency('benchmark', include_type: 'system', required: get_option('benchmarks'))
if not benchmark_dep.found()
  subdir_done()
endif

harness_dep = declare_dependency(
  compile_args: '-U_GLIBCXX_ASSERTIONS', # Recent Meson turns them on, and the peers have none.
  include_directories: include_directories('.'),
  link_with: static_library(
    'benchmark-harness',
    'common/harness.cpp',
    'common/sampling.cpp',
    'common/table.cpp',
    dependencies: benchmark_dep,
  ),
  dependencies: [benchmark_dep, support_headers_dep, umem_dep],
)

if hip_dep.found()
  executable(
    'umem-bench-hip',
    'hip/copies.cpp',
    'hip/main.cpp',
    'hip/null_stream.cpp',
    'hip/queue_ordered.cpp',
    'hip/round_trip.cpp',
    dependencies: [harness_dep, hip_support_dep, hip_dep],
    override_options: ['unity=on', 'unity_size=8'],
  )
endif

# The rest run on OpenCL, or compare with it.
if not opencl_dep.found()
  subdir_done()
endif

backend_sources = ['backends/main.cpp', 'backends/opencl.cpp']
backend_deps = [harness_dep, support_dep]
if level_zero_dep.found()
  backend_sources += 'backends/level_zero.cpp'
  backend_deps += [level_zero_dep, declare_dependency(compile_args: '-DUMEM_HAS_LEVEL_ZERO')]
endif
if hip_dep.found()
  backend_sources += 'backends/hip.cpp'
  backend_deps += [hip_support_dep, declare_dependency(compile_args: '-DUMEM_HAS_HIP')]
endif
bench_backends = executable(
  'umem-bench-backends',
  backend_sources,
  dependencies: [backend_deps, hip_dep],
)
# The same on the strict HIP runtime. Level Zero's strict driver is chosen by the environment.
if is_variable('strict_hip_dep')
  executable(
    'umem-bench-backends-strict',
    objects: bench_backends.extract_all_objects(recursive: false),
    dependencies: [backend_deps, strict_hip_dep],
  )
endif

executable(
  'umem-bench-launch',
  'launch/main.cpp',
  'launch/round_trip.cpp',
  'launch/streaming.cpp',
  'launch/submit_cost.cpp',
  'launch/waits.cpp',
  dependencies: [harness_dep, support_dep],
)

executable(
  'umem-bench-policy',
  'policy/copies.cpp',
  'policy/main.cpp',
  'policy/map_table.cpp',
  'policy/policies.cpp',
  dependencies: [harness_dep, support_dep],
  override_options: ['unity=on'],
)

executable(
  'umem-bench-on-demand',
  'on_demand/main.cpp',
  'on_demand/resident.cpp',
  'on_demand/round_trip.cpp',
  'on_demand/small_buffers.cpp',
  'on_demand/touches.cpp',
  'pool/new_counter.cpp',
  dependencies: [harness_dep, support_dep],
)

executable(
  'umem-bench-scale',
  'scale/main.cpp',
  'pool/new_counter.cpp',
  dependencies: [harness_dep, support_dep],
)

# The pool's peers are all optional. mimalloc is looked for at run time.
peer_deps = [cpp.find_library('dl', required: false)]
foreach peer : [
  {'name': 'umf', 'library': 'umf', 'header': 'umf/pools/pool_disjoint.h', 'needs': []},
  {
    'name': 'cudart',
    'library': 'cudart_static',
    'header': 'cuda_runtime_api.h',
    'needs': cpp.find_library('rt', required: false),
  },
]
  prefix = get_option(peer['name'] + '_prefix')
  # -idirafter, so that OpenCL headers under the same prefix do not replace the system's.
  include_args = prefix == '' ? [] : ['-idirafter' + prefix / 'include']
  peer_library = cpp.find_library(
    peer['library'],
    dirs: prefix == '' ? [] : [prefix / 'lib', prefix / 'lib64'],
    required: false,
  )
  if peer_library.found() and cpp.check_header(peer['header'], args: include_args)
    peer_deps += declare_dependency(
      compile_args: include_args + ['-DUMEM_HAS_' + peer['name'].to_upper()],
      dependencies: [peer_library, peer['needs']],
    )
  endif
endforeach

executable(
  'umem-bench-pool',
  'pool/churn.cpp',
  'pool/lookup.cpp',
  'pool/main.cpp',
  'pool/metadata.cpp',
  'pool/new_counter.cpp',
  'pool/queue_ordered.cpp',
  'pool/reserved_memory.cpp',
  'pool/svm_allocator_pool.cpp',
  dependencies: [harness_dep, support_dep, peer_deps],
)
