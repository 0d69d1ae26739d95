"""A service that tells a model what people believe."""
