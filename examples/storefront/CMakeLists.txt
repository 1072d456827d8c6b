add_executable(storefront main.c)
target_link_libraries(storefront PRIVATE Pythia::pythia Threads::Threads)
