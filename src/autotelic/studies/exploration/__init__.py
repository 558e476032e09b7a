"""Goal exploration: the learner proposes a round, the world runs it, the learner learns."""
