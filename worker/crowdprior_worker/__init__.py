"""The RQ worker, which takes fits from the queue and runs them."""
