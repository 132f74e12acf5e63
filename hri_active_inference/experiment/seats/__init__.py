"""The two seats: what each shows, what its person does, and where their gaze and touches go."""
