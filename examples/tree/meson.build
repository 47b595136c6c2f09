examples += {'tree': {'sources': files('main.cpp')}}
