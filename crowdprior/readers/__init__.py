"""Reading a study from files."""
