hostfit_test(web_test SOURCES routes_test.cpp sweep_desk_test.cpp LIBRARIES hostfit_routes)

add_test(NAME web_browser_test
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-browser-tests $<TARGET_FILE:hostfit-server>)
set_tests_properties(web_browser_test PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
                     LABELS web_browser_test COST 100)
