"""A knowledge base and its evaluation, laid out for a reader: as tables on a terminal, or as one HTML page."""
