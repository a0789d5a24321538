hlod_library(hlod_protocol Threads::Threads)
