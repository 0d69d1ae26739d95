"""The Stan programs, and compiling them."""
