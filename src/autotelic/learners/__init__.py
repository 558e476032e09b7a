"""What learns. Learners are plain objects that know nothing of Ray or storage."""
