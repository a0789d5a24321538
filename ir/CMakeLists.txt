hlod_library(hlod_ir hlod_support)
