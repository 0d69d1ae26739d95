"""The only code that imports Matplotlib. The API runs it in a process of its own."""
