"""A humanoid and a person at a table, in MuJoCo. It needs the `humanoid` extra."""
