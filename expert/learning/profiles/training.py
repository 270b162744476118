"""Training a network that has profiles. Counts do at first, and other learners join as they prove themselves."""

from dataclasses import replace

from ...knowledge.profiles import Profiles
from ...knowledge.weights import LEAST_CASES_TO_CALIBRATE, TrainingReport
from ..ensemble.recipe import learn_by_recipe
from ..task import Task, TrainedNetwork
from .answers import made_up_cases
from .refinement import counts_of, discrepancies, refined, with_worth
from .weights import weights_of


def learn_with_profiles(task: Task) -> tuple[TrainedNetwork, Profiles]:
    """Also gives the profiles as the cases have refined them.

    The other learners train on cases made up from those too, or they would rule out whatever the real ones lack.
    """
    authors = task.network.profiles
    assert authors is not None
    counts = counts_of(authors, task.concepts, task.cases)
    weighed = with_worth(authors, counts)
    profiles = refined(weighed, counts, shares_worth=authors.worth)
    if task.cases.n < LEAST_CASES_TO_CALIBRATE:
        weights = weights_of(profiles, task.network, task.concepts)
        trained = TrainedNetwork(weights, TrainingReport("profiles", task.cases.n), lambda: ())
    else:
        # They are made from the author's own rows, since the refined ones have seen the held-out cases.
        made_up = made_up_cases(weighed, task.concepts, task.cases.columns, task.random)
        trained = learn_by_recipe(task.with_made_up(made_up) if made_up else task)
    report = replace(trained.report, worth=weighed.worth, discrepancies=discrepancies(authors, counts))
    return trained._replace(report=report), profiles
