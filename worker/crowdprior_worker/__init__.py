"""Takes fits from the queue and runs them in Stan."""
