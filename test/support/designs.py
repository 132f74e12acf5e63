"""A small design of a user's own."""

import yaml

FRUIT = {
    "categories": ["Fruit", "Toys"],
    "objects": [
        {"id": "apple", "category": "fruit", "difficulty": "easy"},
        {"id": "ball", "category": "toys", "difficulty": "easy"},
    ],
    "conditions": [{"name": "people", "partner": "human"}, {"name": "model", "partner": "agent"}],
}


def write_design(folder, **changes):
    path = folder / "design.yaml"
    path.write_text(yaml.safe_dump(FRUIT | changes, sort_keys=False), encoding="utf-8")
    return str(path)
