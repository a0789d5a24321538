hlod_library(hlod_host hlod_analysis hlod_sdk hlod_daemon ${CMAKE_DL_LIBS})
