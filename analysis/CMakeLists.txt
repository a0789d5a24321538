hlod_library(hlod_analysis hlod_ir)
