"""The rules, the five answers and the verdict. None of them knows which format a plan came from."""
