"""The default model: a multivariate Fay-Herriot model that keeps the participants' own expected value."""
