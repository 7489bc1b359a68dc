"""A script for each rule: the job's typed spec, what it needs, what it does, and which jobs exist.

The planner loads all of them at every start, so `run` imports whatever is slow to load.
"""
