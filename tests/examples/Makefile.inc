TESTS += %D%/test_programs.py
