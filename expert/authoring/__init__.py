"""The author's tools: drafting, verification, evaluation, tuning, comparison and rule extraction."""
