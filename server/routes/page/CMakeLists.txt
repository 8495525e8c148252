set(assets ${CMAKE_CURRENT_SOURCE_DIR}/assets)
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${assets}
     assets/*.css assets/*.html assets/*.js assets/*.svg)
list(TRANSFORM names PREPEND ${assets}/ OUTPUT_VARIABLE paths)

set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${assets} "-DNAMES=${names}" -DOUTPUT=${embedded}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${paths}
  COMMENT "Embedding the web page"
  VERBATIM)
add_library(hostfit_page_assets STATIC ${embedded})
hostfit_sanitize(hostfit_page_assets)
target_include_directories(hostfit_page_assets PRIVATE ${PROJECT_SOURCE_DIR}/server)
target_link_libraries(hostfit_page_assets PRIVATE hostfit::common)
target_link_libraries(hostfit_routes PRIVATE hostfit_page_assets)
