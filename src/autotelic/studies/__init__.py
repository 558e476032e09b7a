"""What one round of each kind of study does. Studies reach actors only through a crew."""
