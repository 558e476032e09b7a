"""The coordinator, and the thin Ray shells around worlds and learners."""
