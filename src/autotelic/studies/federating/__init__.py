"""Sharing world models between sites, through a store that all of them reach."""
