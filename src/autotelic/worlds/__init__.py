"""What is explored. Worlds are plain objects that know nothing of Ray or storage."""
