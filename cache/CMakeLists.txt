find_library(HLOD_SQLITE libsqlite3.a REQUIRED)
find_library(HLOD_XXHASH libxxhash.a REQUIRED)
hlod_library(hlod_cache absl::strings absl::str_format ${HLOD_SQLITE} ${HLOD_XXHASH}
             Threads::Threads ${CMAKE_DL_LIBS})
