import dask.dataframe
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import expert
from expert.api.loading import locate

CITIES = pd.read_csv(locate("city-medical").parent / "cities.csv")


def test_the_classifier_works_in_a_pipeline_and_a_search():
    X, y = load_iris(return_X_y=True)
    assert cross_val_score(make_pipeline(StandardScaler(), expert.ExpertClassifier()), X, y, cv=3).mean() > 0.9
    search = GridSearchCV(
        expert.ExpertClassifier(learn={"method": "adam", "rate": 0.02}), {"hidden": [[1], [12]]}, cv=2
    ).fit(X, y)
    assert (
        search.predict(X).dtype == y.dtype
        and search.predict_proba(X).sum(1) == pytest.approx(1)
        and search.score(X, y) > 0.9
    )


def test_the_classifier_takes_words_with_or_without_a_source():
    X, y = CITIES.iloc[:, 1:-1], CITIES.capacity
    for model in (expert.ExpertClassifier(), expert.ExpertClassifier("city-medical")):
        model.fit(X, y)
        assert (model.classes_[model.predict_proba(X).argmax(1)] == model.predict(X)).all() and model.score(X, y) > 0.9


def test_the_library_prints_nothing(capfd):
    expert.loads(expert.draft(CITIES[:10], "capacity"), CITIES[:10]).consult({})
    assert capfd.readouterr() == ("", "")


def test_a_dask_cluster_gives_the_results_of_one_process(bundled):
    kb, sweep = bundled("city-medical"), {"hidden": [2, 3], "folds": 1}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        filled = expert.decide_partitions(kb, dask.dataframe.from_pandas(CITIES.iloc[:, :-1], 3)).compute()
        with_dask = (
            expert.evaluate("city-medical", folds=2, consultations=4, scheduler=cluster.scheduler_address),
            expert.tune("city-medical", **sweep, scheduler=cluster.scheduler_address),
        )
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    verdicts = kb.decide_many(CITIES)["capacity"]
    assert filled.capacity.tolist() == verdicts.value.tolist() and np.allclose(
        filled.capacity_confidence, verdicts.confidence, atol=1e-4
    )
    assert [each.to_dict() for each in with_dask] == [
        expert.evaluate("city-medical", folds=2, consultations=4).to_dict(),
        expert.tune("city-medical", **sweep).to_dict(),
    ]
