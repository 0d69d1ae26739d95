"""What a study is: its participants, its items with their scales, and the answers to each task."""
