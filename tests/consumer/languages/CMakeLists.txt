# A project in the language OUTER, with one folder that also enables INNER. Both folders use gpuimg.
cmake_minimum_required(VERSION 3.25)
project(outer LANGUAGES ${OUTER})

add_subdirectory("${GPUIMG_FOLDER}" gpuimg)
add_subdirectory(inner)

add_library(outer OBJECT uses.cpp)
set_source_files_properties(uses.cpp PROPERTIES LANGUAGE ${OUTER})
target_link_libraries(outer PRIVATE gpuimg::gpuimg)
