cmake_minimum_required(VERSION 3.13)
project(user C)
set(CMAKE_C_STANDARD 99)
find_package(vitrine 0.1 REQUIRED)

add_executable(shared render.c own_codecs.c)
target_link_libraries(shared vitrine::vitrine)
add_executable(static render.c own_codecs.c)
target_link_libraries(static vitrine::static)
