# Finds an installed liblink through pkg-config.
#
#     cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.13)
project(one_call C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBLINK REQUIRED IMPORTED_TARGET liblink)

add_executable(one_call ../one_call.c)
target_link_libraries(one_call PRIVATE PkgConfig::LIBLINK)

add_executable(one_call_static ../one_call.c)
target_include_directories(one_call_static PRIVATE ${LIBLINK_STATIC_INCLUDE_DIRS})
target_link_directories(one_call_static PRIVATE ${LIBLINK_STATIC_LIBRARY_DIRS})
# CMake files archives that are named by path under OTHER.
target_link_libraries(one_call_static PRIVATE
                      -static link ${LIBLINK_STATIC_LDFLAGS_OTHER} ${LIBLINK_STATIC_LIBRARIES})
