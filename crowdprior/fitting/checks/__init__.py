"""Model criticism: could a fit have given the answers that it was fitted to?"""
