"""Imputation, scaling, encoding and decomposition, as arrays and as transformers."""
