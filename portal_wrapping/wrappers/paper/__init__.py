"""The two transducers of Chidlovskii's paper."""
