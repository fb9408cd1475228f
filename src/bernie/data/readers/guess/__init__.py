"""The last resort, for a table in no known layout: guess its columns and its task.

Options and a model's saved columns come first, then usual names, then what the cells hold. The
checks here refuse a file where the finished records show that a guess was wrong.
"""
