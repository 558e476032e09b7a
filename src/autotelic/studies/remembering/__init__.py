"""An associative memory, as a study."""
