pitchkit_discover_tests(memory "[alone]" RUN_SERIAL ON)
