"""The report page, LaTeX tables and the closing summary, all made from the CSV tables."""
