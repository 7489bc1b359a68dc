"""The functions that draw the figures. `report/figures.py` says when each is called."""
