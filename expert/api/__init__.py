"""The facade. It imports lazily, so that consulting never pays for authoring."""
