"""The paper's quantities: the likelihood ratio, the tests built on it, and the bounds."""
