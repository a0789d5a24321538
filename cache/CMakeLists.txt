hlod_library(hlod_cache)
