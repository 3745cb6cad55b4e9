"""Hidalgo (Allegra et al. 2020): a mixture of manifolds of different dimension. docs/hidalgo.md gives the model."""
