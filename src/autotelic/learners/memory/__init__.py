"""An associative memory."""
