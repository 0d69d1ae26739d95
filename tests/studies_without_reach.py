from dataclasses import replace

from crowdprior.study.example import example_study


def example_without_reaches():
    """The example, from a bins file that does not say how far its open bins go."""
    study = example_study()
    items = [replace(item, scale=replace(item.scale, highest=None)) for item in study.items]
    return replace(study, items=tuple(items))
