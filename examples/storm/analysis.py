"""From the bundle alone: a Bayesian model's predictions, and a contrast. It takes only `pip install ./client`."""

import numpy as np

import crowdprior

STORM_BASE_RATE = 0.2

priors = crowdprior.load("storm.zip")
draws = priors.draws(2000)


def show(name: str, values: np.ndarray) -> None:
    lower, upper = np.quantile(values, [0.025, 0.975])
    print(f"{name}: {values.mean():.3f} [{lower:.3f}, {upper:.3f}]")


def took_ages(item: str) -> np.ndarray:
    """Give each draw's chance that a driver says "it took ages", which grows likely past 50 minutes."""
    minutes = np.array([(bin["lower"] + bin["upper"]) / 2 for bin in priors[item].bins])
    return draws[item] @ (1 / (1 + np.exp((50 - minutes) / 5)))


print('The chance of a storm, for a listener who hears "it took ages"')
for route in sorted({prior.factors["route"] for prior in priors.values()}):
    storm = STORM_BASE_RATE * took_ages(f"{route}/storm")
    calm = (1 - STORM_BASE_RATE) * took_ages(f"{route}/calm")
    show(route, storm / (storm + calm))

print("Expected minutes, storm minus calm")
delay = priors.contrast("mean", factor="weather", level="storm", other_level="calm", by="route")
for part in (*delay["each"], delay):
    name, hdi = part["by"].get("route", "all routes"), part["hdi"]
    print(f"{name}: {part['mean']:.3f} [{hdi['lower']:.3f}, {hdi['upper']:.3f}]")
