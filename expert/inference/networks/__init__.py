"""Networks at work: the forward pass, unknown inputs, and bounds on the outputs."""
