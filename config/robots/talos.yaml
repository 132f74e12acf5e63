# PAL's Talos, standing at a table. base_link is its pelvis.
/**:
  ros__parameters:
    urdf: talos
    arm_frame: base_link
    table_min: [0.22, -0.8, -0.33]
    table_max: [1.06, 0.8, -0.3]
    workspace_min: [0.38, -0.38, -0.35]
    workspace_max: [0.64, 0.38, -0.1]
    own_area: [0.22, 0.42, 0.56, 0.72, 0.22, -0.72, 0.56, -0.42]
    simulated_posture: [torso_2_joint=0.3]
    detector_width_deg: 58.0
    detector_height_deg: 43.0
    table_fresh_s: 2.5
    # At 1 rad/s its neck is too slow to see the answer to a bid, so the person wears a tracker.
    head_camera_sees: [table]
    simulated_gaze_from: glasses
    # Speeds for the simulation. Start a real robot at the defaults.
    speed_share: 0.9
    joint_acceleration: 10.0
    gripper_speed: 1.0
