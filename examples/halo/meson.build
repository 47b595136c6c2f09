mpi_dep = dependency('mpi', language: 'cpp', include_type: 'system', required: get_option('mpi'))
if mpi_dep.found()
  on_ranks = find_program('run-locally')
  examples += {
    'halo': {
      'sources': files('main.cpp'),
      'dependencies': [
        umem_compiled['opencl'],
        mpi_dep,
        declare_dependency(compile_args: '-DOMPI_SKIP_MPICXX'), # The old C++ bindings.
      ],
      'runs': {'-1-rank': [on_ranks.full_path(), '1'], '-3-ranks': [on_ranks.full_path(), '3']},
    },
  }
endif
