# The package's own upper body at its table. For another robot, copy this file.
/**:
  ros__parameters:
    urdf: upper_body
    arm_frame: base_link
    # ROS wants one type in a list: write 0.0, not 0.
    table_min: [0.12, -0.7, -0.03]
    table_max: [0.95, 0.7, 0.0]
    workspace_min: [0.26, -0.38, -0.05]
    workspace_max: [0.52, 0.38, 0.2]
    own_area: [0.12, 0.4, 0.46, 0.66, 0.12, -0.66, 0.46, -0.4]
    head_fov_deg: [72.0, 55.0]
    detector_width_deg: 70.0
    detector_height_deg: 53.0
    table_fresh_s: 2.5
    response_s: 2.5  # the head needs most of 2 s to look at an object and back
    # Speeds for the simulation. Start a real robot at the defaults.
    speed_share: 0.9
    joint_acceleration: 15.0
    gripper_speed: 1.0
    head_speed: 3.0
