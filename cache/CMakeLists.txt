find_library(HLOD_SQLITE libsqlite3.a REQUIRED)
find_library(HLOD_XXHASH libxxhash.a REQUIRED)
hlod_library(hlod_cache hlod_support ${HLOD_SQLITE} ${HLOD_XXHASH} ${CMAKE_DL_LIBS})
