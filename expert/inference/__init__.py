"""The forward pass, rules, evidence, question choice and explanation."""
