"""The user's own system: a function from parameters to an outcome, with bounds."""
