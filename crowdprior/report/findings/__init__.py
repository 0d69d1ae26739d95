"""Parts of the verdict."""
