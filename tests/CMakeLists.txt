pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
# The system's own comes first: one that a version manager has built can take twice as long.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS folders)
  cmake_path(GET list_file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
