hlod_library(hlod_daemon hlod_analysis hlod_cache hlod_protocol ${CMAKE_DL_LIBS})
