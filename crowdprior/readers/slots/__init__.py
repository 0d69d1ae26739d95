"""Which columns hold answers, and what their headers say of each: its item, task, bin or level."""
