# PAL's TIAGo Pro at a table, with its torso raised. base_footprint is on the floor.
/**:
  ros__parameters:
    urdf: tiago_pro
    arm_frame: base_footprint
    table_min: [0.38, -0.8, 0.69]
    table_max: [1.2, 0.8, 0.72]
    workspace_min: [0.5, -0.38, 0.67]
    workspace_max: [0.78, 0.38, 0.92]
    own_area: [0.38, 0.42, 0.7, 0.68, 0.38, -0.68, 0.7, -0.42]
    simulated_posture: [torso_lift_joint=0.33]
    detector_width_deg: 58.0
    detector_height_deg: 43.0
    table_fresh_s: 2.5
    response_s: 2.5  # the head needs most of 2 s to look at an object and back
    # Speeds for the simulation. Start a real robot at the defaults.
    speed_share: 0.9
    joint_acceleration: 10.0
    gripper_speed: 1.0
    head_speed: 3.0
