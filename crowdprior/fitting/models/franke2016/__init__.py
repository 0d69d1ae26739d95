"""The model of Franke et al. (2016)."""
