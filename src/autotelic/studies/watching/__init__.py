"""A population of world models and agents at cameras, as a study."""
