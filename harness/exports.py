"""A simulated raw export, which cannot be read without options."""

import numpy as np


def magpie_export(file, seed):
    """Write 8 participants' sliders for two routes in two weathers, among other trials. The route is in `id`."""
    rng = np.random.default_rng(seed)
    rows = ["submission_id,age,trial_name,id,weather,response"]
    for who in range(101, 109):
        for route in ("ferry", "tram"):
            for weather, shape in (("calm", [80, 40, 10]), ("storm", [10, 40, 80])):
                for trial in ("practice", "sliders"):
                    ratings = "|".join(map(str, shape + rng.integers(0, 20, 3)))
                    rows.append(f"{who},{who - 70},{trial},{route},{weather},{ratings}")
    file.write_text("\n".join(rows))
    file.with_name("bins.csv").write_text("label\n0-10\n10-20\n20-30\n")
    return file
