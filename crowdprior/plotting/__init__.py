"""Every plot is a list of `Panel`s, which `layout.py` places on a page.

`svg.py` writes that as text, which takes a millisecond a panel. `matplotlib_figure.py` makes a Figure of the same.
"""
