"""A network's `profiles`, from a file or from the source's own rows, to what the table means."""
