"""Functions on draws: summaries, questions, Bayes' rule and exports."""
