examples += {'hip_runtime': {'sources': files('main.cpp')}}
