"""Pictures, pages and the MLflow view, made from a stored run alone."""
