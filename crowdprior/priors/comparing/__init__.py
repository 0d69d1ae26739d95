"""Differences between two items and contrasts across many. Each is a weighted sum of a question's answers."""
