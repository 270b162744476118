"""Makes up the cases of the bundled knowledge bases: python kb/make_cases.py. None of them is real."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np

import expert
from expert.api.loading import parsed_source

HERE = Path(__file__).parent


def save(path, records):
    expert.write_table(expert.read_table(records), HERE / path)


def cities(random):
    """A city's grade is the weighted mean of its indicators' grades, rounded."""
    names = ["beds", "doctors", "medical_staff", "outpatient_visits", "mortality"]
    rows = [[level] * 5 for level in range(4)]
    while len(rows) < 120:
        row = np.clip(np.rint(random.uniform(-0.3, 3.3) + random.normal(0, 0.9, 5)), 0, 3).astype(int).tolist()
        rows += [row] * (row not in rows)
    for number, row in enumerate(rows, 1):
        grade = round(np.dot(row, [0.22, 0.27, 0.17, 0.13, 0.21]))
        yield {
            "made_up_city": number,
            **{name: "bagv"[level] for name, level in zip(names, row)},
            "capacity": "bagv"[grade],
        }


def signs(random):
    """The output is the majority of the inputs."""
    for number in random.choice(32, 8, replace=False):
        row = [1 if number >> place & 1 else -1 for place in range(5)]
        yield {**{f"x{place}": sign for place, sign in enumerate(row, 1)}, "y": 1 if sum(row) > 0 else -1}


def machine_log(random):
    """Wear shows in three of the four factors, more and more as a failure nears."""
    days, records = 100, []
    for machine in range(1, 9):
        failures = np.cumsum(random.integers(18, 50, 8)) - random.integers(0, 15)
        for day in range(days):
            wear = np.exp(-(failures[failures > day][0] - day) / 9)
            factors = wear * np.array([3.0, 2.0, -1.5, 0]) + random.normal(0, 0.45, 4)
            records.append((f"M{machine}", date(2024, 1, 1) + timedelta(day), factors, day in failures))
    table = np.array([factors for _, _, factors, _ in records])
    for (machine, day, _, failed), factors in zip(records, ((table - table.mean(0)) / table.std(0)).round(2)):
        yield {
            "machine": machine,
            "date": day,
            **{f"fac{n}": each for n, each in enumerate(factors, 1)},
            "failed": "yes" if failed else "no",
        }


def plants(random):
    """Each side of a plant has its own quality, near the plant's. The grade follows their mean."""
    concepts = parsed_source(HERE / "low-carbon/low-carbon.yaml").model.asked.values()
    for number in range(1, 241):
        sides = np.clip(random.uniform(0.1, 0.9) + random.normal(0, 0.1, 3), 0, 1)
        levels = np.clip(np.repeat(sides, [5, 3, 4]) + random.normal(0, 0.13, 12), 0, 1)
        plant = {"made_up_plant": number}
        for concept, level in zip(concepts, levels):
            if concept.range:
                plant[concept.name] = float(
                    f"{np.interp(1 - level if concept.better == 'low' else level, [0, 1], concept.range):.4g}"
                )
            else:
                plant[concept.name] = concept.names[abs(concept.codes - level).argmin()]
        yield plant | {"grade": ["poor", "fair", "good", "excellent"][np.searchsorted([0.3, 0.5, 0.7], levels.mean())]}


def patients(random):
    """A caricature of practice, simple enough to learn from a few hundred cases."""
    for number in range(1, 601):
        grave = random.choice(5, p=[0.28, 0.3, 0.22, 0.13, 0.07])
        age, exercise = (
            int(np.clip(random.normal(38 + 9 * grave, 16), 16, 95)),
            int(np.clip(round(random.normal(grave / 2, 0.5)), 0, 2)),
        )
        pressure = int(np.clip(random.normal([122, 132, 135, 112, 85][grave], 15), 55, 210))
        status = max(grave, exercise, int(age > 80))
        site, duration = (
            random.choice(["upper", "abdomen", "lower", "arm"]),
            int(np.clip(random.lognormal(4.4, 0.6), 10, 480)),
        )
        history = [
            each for each in ("hyperthermia", "anticoagulants", "asthma", "hyperkalaemia") if random.random() < 0.13
        ]
        if site == "arm" and duration < 180:
            technique = ["nerve_block", *["sedation"] * bool(status < 3)]
        elif site == "lower" and duration < 150 and status < 3 and "anticoagulants" not in history and pressure >= 90:
            technique = ["spinal", *["sedation"] * bool(status < 2)]
        else:
            technique = ["general"]
        drugs = ["bupivacaine", *["midazolam"] * ("sedation" in technique)]
        if technique == ["general"]:
            brief = duration < 60 and not {"hyperthermia", "hyperkalaemia"} & set(history)
            drugs = [
                "etomidate" if status > 2 or pressure < 100 else "propofol",
                "suxamethonium" if brief else "rocuronium",
            ]
            drugs += ["sevoflurane"] * ("hyperthermia" not in history)
        yield {
            "made_up_patient": number,
            "age": age,
            "disease": ["none", "mild", "severe", "threatening", "moribund"][grave],
            "exercise": ["good", "limited", "poor"][exercise],
            "pressure": pressure,
            "site": str(site),
            "duration": duration,
            "history": history,
            "status": ["I", "II", "III", "IV", "V"][status],
            "technique": technique,
            "drugs": drugs,
        }


if __name__ == "__main__":
    makers = {
        "city-medical/cities.csv": cities,
        "delta-neuron/cases.csv": signs,
        "machine-failure/log.csv": machine_log,
        "low-carbon/plants.csv": plants,
        "anaesthesia/patients.csv": patients,
    }
    for path, maker in makers.items():
        save(path, list(maker(np.random.default_rng(0))))
    log = expert.cases.label(
        HERE / "machine-failure/log.csv", unit="machine", time="date", failure="failed", windows=[3, 15]
    )
    save("machine-failure/cases.csv", [record for record in log.to_dicts() if record["window"]])
    save("machine-failure/test.csv", [record for record in log.to_dicts() if not record["window"]])
