find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(chaosweep-bench ${sources})
target_link_libraries(chaosweep-bench PRIVATE chaosweep_sweep benchmark::benchmark Boost::headers fmt::fmt
                                              OpenMP::OpenMP_CXX)
# The peer gets every advantage that a user could give it.
set_source_files_properties(odeint_by_hand.cpp peak.cpp PROPERTIES
                            COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")
set_source_files_properties(math.cpp PROPERTIES COMPILE_OPTIONS -march=native)
