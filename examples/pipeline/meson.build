examples += {'pipeline': {'sources': files('main.cpp')}}
