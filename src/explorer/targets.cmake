add_layer(explorer USES sweep LIBRARIES httplib::httplib nlohmann_json::nlohmann_json Threads::Threads)
embed(chaosweep_explorer page_documents explorer/page.hpp explorer/page *.html)
embed(chaosweep_explorer page_styles explorer/page.hpp explorer/page *.css)
embed(chaosweep_explorer page_scripts explorer/page.hpp explorer/page *.js)
# These two only pass small texts along, and optimising their libraries is slow.
set_source_files_properties(explorer/server.cpp explorer/json.cpp PROPERTIES COMPILE_OPTIONS -O0)
# GCC would take it for a header, and warn of its local types.
set_source_files_properties(explorer/motion.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_link_libraries(chaosweep PRIVATE chaosweep_explorer)
