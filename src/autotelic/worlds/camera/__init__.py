"""Pan-tilt-zoom cameras, virtual and real."""
