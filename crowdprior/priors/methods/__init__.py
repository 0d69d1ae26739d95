"""The methods paragraph of one fit. It is worded from the fit's record and its priors, which a bundle has too."""
