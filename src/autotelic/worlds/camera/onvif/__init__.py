"""Real cameras, driven over ONVIF."""
