hlod_library(hlod_protocol absl::strings Threads::Threads)
