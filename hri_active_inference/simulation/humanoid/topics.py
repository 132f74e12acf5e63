"""What the simulated humanoid's node offers besides a real robot's topics."""

NODE = "simulated_humanoid"
LAYINGS = "simulation/layings"  # JSON: `ended`, a list of layings, and `present`, one or null
CAMERA_FRAME = "simulated_camera_optical_frame"
