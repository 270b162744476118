import threading
from concurrent.futures import ThreadPoolExecutor

import dask.dataframe
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_info, threadpool_limits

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


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.slow
def test_the_classifier_keeps_scikit_learns_contract():
    results = check_estimator(expert.ExpertClassifier(), on_fail=None)
    assert results and not [each["check_name"] for each in results if each["status"] == "failed"]


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("source", [None, "city-medical"])
def test_an_array_has_the_columns_of_the_frame_that_was_fitted(source):
    X = CITIES.iloc[:, -2:0:-1]
    model = expert.ExpertClassifier(source).fit(X, CITIES.capacity)
    assert model.predict_proba(X.to_numpy()) == pytest.approx(model.predict_proba(X))
    model.fit((X := X.iloc[:, ::-1]).to_numpy(), CITIES.capacity)
    assert model.predict_proba(X.to_numpy()) == pytest.approx(model.predict_proba(X))


@pytest.mark.parametrize("values", [["low", "high", "middle"], [5, 10, 1]])
def test_classes_that_scikit_learn_has_numbered_keep_their_rules(values, tmp_path):
    rules = "".join(f"  r{x}: if x = {x} then g is {value}\n" for x, value in enumerate(values))
    (source := tmp_path / "g.yaml").write_text(
        f"concepts: {{x: {{type: number}}, g: {{values: {values}}}}}\n"
        f"networks: {{n: {{inputs: [x], outputs: [g]}}}}\nrules:\n{rules}"
    )
    X, y, model = np.array([[0], [1], [2]] * 8), np.array(values * 8), expert.ExpertClassifier(source)
    chances = cross_val_predict(model, X, y, cv=KFold(2), method="predict_proba")
    assert (np.unique(y)[chances.argmax(1)] == y).all()
    with pytest.raises(expert.ExpertError, match="which is which"):
        model.fit(X, [0, 1] * 12)


def test_trainings_that_overlap_give_blas_its_threads_back():
    first_began, second_began, first_ended = (threading.Event() for _ in range(3))
    meanwhile = []

    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    def in_first(*_):
        first_began.set()
        assert second_began.wait(60)

    def in_second(*_):
        second_began.set()
        assert first_ended.wait(60)
        meanwhile.append(threads())

    with ThreadPoolExecutor(2) as pool:
        before = threads()
        first = pool.submit(expert.train, "city-medical", progress=in_first)
        assert first_began.wait(60)
        second = pool.submit(expert.train, "city-medical", progress=in_second)
        first.result()
        first_ended.set()
        second.result()
        assert (meanwhile[-1], threads()) == ({1}, before)
        with threadpool_limits(1):  # the host can still set its own
            assert threads() == {1}


def test_the_library_prints_nothing(capfd):
    expert.loads(expert.draft(CITIES[:10], "capacity"), CITIES[:10]).consult({})
    assert capfd.readouterr() == ("", "")


@pytest.mark.slow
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
