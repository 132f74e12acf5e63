"""What the simulated humanoid's node offers besides a real robot's topics."""

NODE = "simulated_humanoid"
PLAY_NODE = "play"  # the same, with a page for a real person
# JSON: `ended`, a list of layings; `present`, one or null; and `is_over`
LAYINGS = "simulation/layings"
CAMERA_FRAME = "simulated_camera_optical_frame"
