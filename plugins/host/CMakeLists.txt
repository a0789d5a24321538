hlod_library(hlod_host hlod_analysis hlod_sdk ${CMAKE_DL_LIBS})
