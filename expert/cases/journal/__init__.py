"""The journal: an SQLite file of advice that was given, and of how it turned out. docs/formats.md describes it."""
