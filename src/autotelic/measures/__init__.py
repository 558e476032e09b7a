"""How diverse a run is. No search may import this, and import-linter checks that."""
