"""The default model: a learned blend of estimates, with a Bayesian bootstrap over participants."""
