"""From an expert's profiles to weights, and how past cases refine them."""
