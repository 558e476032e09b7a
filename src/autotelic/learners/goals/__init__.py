"""Goal exploration: choose an outcome to aim for, and try what came nearest to it."""
