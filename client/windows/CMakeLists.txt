add_library(hostfit_start OBJECT hostfit.rc start.cpp)
set_source_files_properties(hostfit.rc PROPERTIES OBJECT_DEPENDS
                            ${CMAKE_CURRENT_SOURCE_DIR}/hostfit.manifest)

# A stock BOINC client runs trials through this. See docs/windows.md.
add_executable(hostfit-launcher boinc_slot.cpp launcher.cpp ../process/windows/job.cpp)
target_include_directories(hostfit-launcher PRIVATE .. ${PROJECT_SOURCE_DIR}/common)

foreach(program hostfit hostfit-launcher hostfit-probe hostfit-report)
  target_link_libraries(${program} PRIVATE hostfit_start)
endforeach()
target_link_libraries(hostfit_client PRIVATE cfgmgr32 setupapi)
target_compile_definitions(hostfit_reporter PRIVATE CURL_STATICLIB)
target_link_libraries(hostfit_reporter PRIVATE bcrypt crypt32 ws2_32)
