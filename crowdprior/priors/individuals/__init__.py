"""How people differ: each participant's own belief, for the owner of a study alone."""
