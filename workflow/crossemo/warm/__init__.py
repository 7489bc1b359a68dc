"""Starts local jobs from a process that has the libraries loaded already."""
