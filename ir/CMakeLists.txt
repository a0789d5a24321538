hlod_library(hlod_ir hlod_support)
# At -O2, gcc otherwise vectorizes only a loop that it knows to leave no remainder.
set_source_files_properties(${PROJECT_BINARY_DIR}/units/ir/eval/kernels.cc PROPERTIES
                            COMPILE_OPTIONS -ftree-vectorize)
