"""Priors, and all that is worked out from their draws: questions, Bayes' rule and exports."""
