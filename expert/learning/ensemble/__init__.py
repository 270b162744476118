"""The own recipe: a stacked ensemble, merged into one network. Start at `recipe`."""
