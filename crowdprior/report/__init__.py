"""A fit's priors and checks as one HTML file, and its figures."""
