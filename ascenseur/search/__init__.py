"""Sampling the unseen cards, weighing the samples, and playing them out."""
