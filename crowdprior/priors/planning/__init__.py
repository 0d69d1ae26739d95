"""Planning a study from a pilot: its size, the width of its interval, and its power."""
