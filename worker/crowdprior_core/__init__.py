"""The library: files → readers → study → fit → priors and their report. It knows no Flask, Redis or RQ."""
