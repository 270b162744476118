"""From a knowledge base and its cases to weights, calibrations and the model of answers.

Start at `pipeline`. It makes a `Task` of each network, and gives it to `ensemble.recipe` or to `classic`.
"""
