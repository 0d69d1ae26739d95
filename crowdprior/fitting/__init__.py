"""Fitting a model to a study, and checking the fit."""
