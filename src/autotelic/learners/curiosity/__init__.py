"""World models, dreams and agents for a curious camera."""
