"""Evidence at work: fusions, and rules with a strength."""
