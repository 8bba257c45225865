enable_language(${INNER})

add_library(inner OBJECT ../uses.cpp)
set_source_files_properties(../uses.cpp PROPERTIES LANGUAGE ${INNER})
target_link_libraries(inner PRIVATE gpuimg::gpuimg)
