hostfit_test(survey_test SOURCES add_survey_test.cpp scheduling_test.cpp
             LIBRARIES hostfit_test_serving)
